//! A tool's arguments are those of its route, and so is their schema.

use serde_json::{Map, Value, json};
use utoipa::ToSchema;

/// One flat object, with nothing left to look up: not every client follows references.
pub fn of<T: ToSchema>() -> Map<String, Value> {
    let mut named = Vec::new();
    T::schemas(&mut named);
    let named =
        Map::from_iter(named.into_iter().map(|(name, schema)| (format!("#/components/schemas/{name}"), json!(schema))));
    let mut schema = json!(T::schema());
    spell_out(&mut schema, &named);
    let parts = schema.get("allOf").and_then(Value::as_array).cloned().unwrap_or_else(|| vec![schema]);
    let properties = Map::from_iter(
        parts
            .iter()
            .filter_map(|part| part["properties"].as_object())
            .flatten()
            .map(|(name, own)| (name.clone(), own.clone())),
    );
    let required = Value::from_iter(parts.iter().filter_map(|part| part["required"].as_array()).flatten().cloned());
    let members = [
        ("type", json!("object")),
        ("properties", properties.into()),
        ("required", required),
        ("additionalProperties", json!(false)),
    ];
    members.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

fn spell_out(schema: &mut Value, named: &Map<String, Value>) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(|item| spell_out(item, named)),
        Value::Object(members) => {
            let meant = members.remove("$ref").and_then(|name| named.get(name.as_str()?)?.as_object().cloned());
            for (name, value) in meant.into_iter().flatten() {
                members.entry(name).or_insert(value);
            }
            members.values_mut().for_each(|member| spell_out(member, named));
        }
        _ => {}
    }
}
