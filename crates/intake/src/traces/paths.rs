//! URL paths, without the ids in them.

use catchment_model::limits::SPAN_NAME_BYTES;

const ID: &str = "{id}";

/// The path of a URL or a request target, with a placeholder for each segment that looks like an id.
pub fn template(target: &str) -> String {
    let mut template = String::new();
    for segment in segments(target.split(['?', '#', ';']).next().unwrap_or_default()) {
        if template.len() + segment.len().min(ID.len()) > SPAN_NAME_BYTES {
            template.push_str("/*");
            break;
        }
        template.extend(["/", if is_id(segment) { ID } else { segment }]);
    }
    if template.is_empty() { "/".to_owned() } else { template }
}

/// The host, with any port, and what follows it.
pub fn split_url(url: &str) -> Option<(&str, &str)> {
    let rest = url.split_once("://")?.1;
    let (authority, target) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    Some((authority.rsplit('@').next()?, target))
}

/// Whether a route such as `GET /users/:name` serves an operation such as `GET /users/ann`.
pub fn serves(route: &str, operation: &str) -> bool {
    let is_parameter = |segment: &str| segment.starts_with(['{', ':', '<', '*', '[']);
    let mut given = segments(operation);
    segments(route).all(|wanted| given.next().is_some_and(|own| own == wanted || is_parameter(wanted)))
        && given.next().is_none()
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

/// Words such as `v2`, `oauth2` and `s3` have a digit too.
fn is_id(segment: &str) -> bool {
    let digits = segment.bytes().filter(u8::is_ascii_digit).count();
    let is_word = segment.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.$~:".contains(&byte));
    let is_mixed = digits == 1 && segment.len() > 10;
    let is_hexadecimal = segment.len() >= 16 && segment.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    let is_version = segment.starts_with('v')
        && segment[1..].starts_with(|first: char| first.is_ascii_digit())
        && segment.len() < 10
        && digits <= 2;
    !is_version
        && (digits > 1 || digits == segment.len() || is_mixed || is_hexadecimal || !is_word || segment.len() > 40)
}
