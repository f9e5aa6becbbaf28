//! Secrets in an address: a login before the host, or the path of a webhook. Those in a query have [names](super::names).

use super::{
    scan::Word,
    until,
    values::{Evidence, QUOTES, Value},
};

/// How a host ends, and how the paths on it begin whose rest is all that a caller needs.
const WEBHOOKS: [(&str, &str); 9] = [
    ("hooks.slack.com", "/"),
    ("hooks.zapier.com", "/"),
    ("discord.com", "/api/webhooks/"),
    ("discordapp.com", "/api/webhooks/"),
    ("api.telegram.org", "/bot"),
    ("webhook.office.com", "/"),
    ("outlook.office.com", "/webhook/"),
    ("maker.ifttt.com", "/trigger/"),
    ("hc-ping.com", "/"),
];

/// How far a login is looked for. A longer one is a generated token, and is masked as one.
const LONGEST_LOGIN: usize = 256;

/// A login this long with no password is itself a token.
const SHORTEST_TOKEN: usize = 16;

pub fn secret<'a>(word: &Word<'a>) -> Option<&'a str> {
    if word.after.starts_with('/') {
        let mut paths = WEBHOOKS.iter().filter(|(host, _)| word.text.ends_with(host));
        return paths.find_map(|(_, path)| word.after.strip_prefix(path)).map(|rest| Value::at(rest).text);
    }
    let rest = word.after.strip_prefix(':')?;
    let rest =
        until(&rest[..rest.floor_char_boundary(LONGEST_LOGIN)], |end| end.is_whitespace() || QUOTES.contains(&end));
    let (login, host) = split_at_host(rest)?;
    let Some(login) = login.strip_prefix("//") else {
        // With no scheme, as in `me:secret@tcp(db)`. An image's digest and a package's version look much the same.
        let is_login = !host.starts_with("sha") && !login.contains(':') && !matches!(word.text, "mailto" | "npm");
        let evidence = if host.starts_with("tcp(") || word.text == "thin" { Evidence::Strong } else { Evidence::Weak };
        return (is_login && evidence.is_secret(login)).then_some(login);
    };
    match login.split_once(':') {
        Some((user, password)) => {
            let is_port = password.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok());
            (!user.contains(['/', '[']) && !is_port && Evidence::Strong.is_secret(password)).then_some(password)
        }
        None => (login.len() >= SHORTEST_TOKEN && !login.contains('/')).then_some(login),
    }
}

/// A password may hold `/` and `@` itself, so the host follows the last `@` before the path.
fn split_at_host(address: &str) -> Option<(&str, &str)> {
    let first = address.find('@')?;
    let last = first + until(&address[first..], |character| character == '/').rfind('@')?;
    Some((&address[..last], &address[last + 1..]))
}
