//! Finds what a definition refers to. Its shape differs between versions and kinds of object, and these do not.

use std::collections::BTreeSet;

use serde_json::Value;

/// Every JSON object within a value, itself included.
pub fn objects(value: &Value) -> impl Iterator<Item = &Value> {
    let mut pending = vec![value];
    std::iter::from_fn(move || {
        loop {
            let next = pending.pop()?;
            match next {
                Value::Array(items) => pending.extend(items.iter().rev()),
                Value::Object(fields) => break Some(next).inspect(|_| pending.extend(fields.values())),
                _ => {}
            }
        }
    })
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn id_of(reference: &Value) -> Option<&str> {
    reference["objectId"].as_str().or(reference["id"].as_str())
}

/// The ids of the objects of these subtypes that are referred to within a value.
pub fn references<'v>(value: &'v Value, subtypes: &[&str]) -> BTreeSet<&'v str> {
    let is_wanted = |object: &&Value| object["subType"].as_str().is_some_and(|subtype| subtypes.contains(&subtype));
    objects(value).filter(is_wanted).filter_map(id_of).collect()
}

/// The physical columns in an expression, whether it comes as a tree or as tokens.
pub fn column_names(expression: &Value) -> BTreeSet<&str> {
    let named = objects(expression).filter_map(|object| {
        object["columnName"].as_str().or(object["name"].as_str().filter(|_| object["subType"] == "column"))
    });
    named.collect()
}

/// The attributes and metrics in a template or a dashboard's dataset, as ids and names.
pub fn units(template: &Value) -> Vec<(&str, &str)> {
    let mut units = Vec::new();
    for object in objects(template) {
        let is_unit =
            [&object["type"], &object["subType"]].iter().any(|kind| *kind == "attribute" || *kind == "metric");
        let members = if is_unit { std::slice::from_ref(object) } else { list(&object["elements"]) };
        let members = members.iter().filter(|_| is_unit || object["type"] == "metrics");
        for unit in members.filter_map(|member| Some((id_of(member)?, member["name"].as_str()?))) {
            if !units.contains(&unit) {
                units.push(unit);
            }
        }
    }
    units
}

/// The statement of a logical view or of a free-form report.
pub fn sql_of(physical_table: &Value) -> Option<String> {
    let pieces = objects(&physical_table["sqlExpression"]["tree"]).filter_map(|node| node["variant"]["value"].as_str());
    let sql = physical_table["sqlStatement"].as_str().map_or_else(|| pieces.collect(), String::from);
    Some(sql).filter(|sql| !sql.trim().is_empty())
}
