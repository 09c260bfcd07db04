//! A walk as JSON, exactly as serde would write it.

use catchment_model::{
    NodeLink, Text, Timestamp,
    lineage::{Edge, Walk, WalkNode},
};

use crate::http::json::Writer;

const ITEMS_AHEAD: usize = 64;

pub fn write(json: &mut Writer, Walk { nodes, edges, truncated, left_out, gaps }: &Walk) {
    // Edges that follow one another were mostly written together.
    let mut time = (None, String::new());
    json.raw(r#"{"nodes":"#).list(read_ahead(nodes, |node| [&node.link.reference, &node.link.name]), write_node);
    let edges =
        read_ahead(edges, |edge| [&edge.source, &edge.target, edge.writer_ref.as_ref().unwrap_or(&edge.source)]);
    json.raw(r#","edges":"#).list(edges, |json, edge| write_edge(json, edge, &mut time));
    json.raw(r#","truncated":"#).value(truncated).raw(r#","left_out":"#).value(left_out);
    json.optional(r#","gaps":"#, &Some(gaps).filter(|gaps| !gaps.is_empty())).raw("}");
}

fn read_ahead<T, const N: usize>(items: &[T], texts: fn(&T) -> [&Text; N]) -> impl Iterator<Item = &T> {
    items.chunks(ITEMS_AHEAD).inspect(move |chunk| Text::read_ahead(chunk.iter().flat_map(texts))).flatten()
}

fn write_node(json: &mut Writer, WalkNode { link: NodeLink { reference, name, kind }, depth }: &WalkNode) {
    json.raw(r#"{"reference":"#).text(reference).raw(r#","name":"#).text(name);
    json.raw(r#","type":"#).text(kind.into()).raw(r#","depth":"#).value(depth).raw("}");
}

fn write_edge(json: &mut Writer, edge: &Edge, time: &mut (Option<Timestamp>, String)) {
    let Edge {
        source,
        target,
        writer_kind,
        writer_ref,
        writer_title,
        written_by,
        written_at,
        calls,
        depth,
        direction,
        how,
        expression,
    } = edge;
    if time.0 != Some(*written_at) {
        *time = (Some(*written_at), written_at.to_string());
    }
    json.raw(r#"{"source":"#).text(source).raw(r#","target":"#).text(target);
    json.raw(r#","writer_kind":"#)
        .text(writer_kind.into())
        .raw(r#","writer_ref":"#)
        .text_or_null(writer_ref.as_deref());
    json.optional(r#","writer_title":"#, writer_title).raw(r#","written_by":"#).text_or_null(written_by.as_deref());
    json.raw(r#","written_at":"#).text(&time.1).optional(r#","calls":"#, calls);
    json.raw(r#","depth":"#).value(depth).raw(r#","direction":"#).text(direction.into());
    json.optional(r#","how":"#, how).optional(r#","expression":"#, expression).raw("}");
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn it_is_what_serde_writes() {
        let odd = "a \"b\" \\ \n\u{1} é 🌊".repeat(5);
        let bare = json!({ "source": odd, "target": "t", "writer_kind": "openlineage", "writer_ref": null, "written_by": null,
            "written_at": "2026-01-01T00:00:00Z", "depth": 1, "direction": "upstream" });
        let full = json!({ "source": "s", "target": odd, "writer_kind": "sql", "writer_ref": odd, "writer_title": odd, "written_by": odd,
            "written_at": "2026-01-01T00:00:00.25Z", "calls": 7, "depth": 2, "direction": "downstream", "how": "join", "expression": odd });
        let node = json!({ "reference": odd, "name": odd, "type": "quality_test", "depth": 0 });
        for (nodes, edges, gaps) in
            [(json!([]), json!([]), json!([])), (json!([node, node]), json!([bare, full, full, bare]), json!([full]))]
        {
            let walk = json!({ "nodes": nodes, "edges": edges, "truncated": true, "left_out": 3, "gaps": gaps });
            let walk = serde_json::from_value(walk).unwrap();
            let written = crate::http::json::part(|json| super::write(json, &walk));
            assert_eq!(written.get(), serde_json::to_string(&walk).unwrap());
        }
    }
}
