//! Only the user's own programs and our own page are answered.

use super::caller::Http;
use crate::home::Home;
use andon::daemon::routes;
use proptest::prelude::*;

/// Every route by both methods, and one that doesn't exist.
fn requests() -> impl Iterator<Item = (&'static str, String)> {
    let paths = routes().into_iter().map(|(path, _)| path.replace(['{', '}'], "")).chain(["/nothing".into()]);
    paths.flat_map(|path| [("GET", path.clone()), ("POST", path)])
}

const EVENT: &str = r#"{"session_id":"one","cwd":"/api","hook_event_name":"UserPromptSubmit"}"#;

#[test]
fn only_loopback_names_are_hosts() {
    let home = Home::new();
    let http = Http::of(&home);
    let status = |host: &str| http.request("GET", "/health", &[("Host", host)], "").status;
    for host in ["localhost", "LocalHost:47831", "127.0.0.1", "127.0.0.1:9000", "[::1]", "[::1]:47831"] {
        assert_eq!(status(host), 200, "{host}");
    }
    let foreign = [
        "",
        "evil.example",
        "localhost.evil.example",
        "evil.localhost",
        "localhost.",
        "127.0.0.1.evil.example:80",
        "localhost:80@evil.example",
        "evil.example#localhost",
        "localhost:80:80",
        "localhost:x",
        "0.0.0.0",
        "127.1",
        "::1",
    ];
    for host in foreign {
        assert_eq!(status(host), 403, "{host}");
    }
    assert_eq!(http.request("GET", "/health", &[("Host", "localhost"), ("Host", "evil.example")], "").status, 403);
    assert_eq!(http.get("http://evil.example/health").status, 403);
    let mut connection = http.connect();
    connection.send("GET /health HTTP/1.0\r\n\r\n");
    assert_eq!(connection.reply().status, 403);

    let names = prop::sample::select(&["localhost", "127.0.0.1", "[::1]"][..]);
    proptest!(crate::seeded::cases(128), |(before in "[a-z.@-]{0,2}", name in names, after in "[a-z0-9.@-]{0,2}")| {
        let is_whole = before.is_empty() && after.is_empty();
        prop_assert_eq!(status(&format!("{before}{name}{after}:47831")), if is_whole { 200 } else { 403 });
    });
}

#[test]
fn an_origin_must_be_ours_exactly() {
    let home = Home::new();
    let http = Http::of(&home);
    let port = http.0.port();
    for origin in [
        "null".into(),
        String::new(),
        "http://localhost".into(),
        format!("http://localhost:{}", port - 1),
        format!("http://localhost:{port}0"),
        format!("https://localhost:{port}"),
        format!("http://localhost:{port}.evil.example"),
        format!("http://evil.example/http://localhost:{port}"),
    ] {
        assert_eq!(http.request("POST", "/hook", &[("Origin", &origin)], EVENT).status, 403, "{origin}");
    }
    home.expect(&[]);
    assert_eq!(http.request("POST", "/hook", &[("Origin", &format!("http://localhost:{port}"))], EVENT).status, 200);
}

#[test]
fn no_route_answers_another_page() {
    let home = Home::new();
    let http = Http::of(&home);
    let signs = [
        ("Host", "evil.example"),
        ("Origin", "http://evil.example"),
        ("Sec-Fetch-Site", "cross-site"),
        ("Sec-Fetch-Site", "same-site"),
    ];
    for (method, path) in requests().chain([("OPTIONS", "/hook".into())]) {
        for sign in signs {
            assert_eq!(http.request(method, &path, &[sign], EVENT).status, 403, "{method} {path} {sign:?}");
        }
    }
    home.expect(&[]);
}

#[test]
fn another_page_may_link_to_the_dashboard_and_nothing_else() {
    let home = Home::new();
    let http = Http::of(&home);
    let arrives = |method: &str, path: &str, destination: &str| {
        let headers =
            [("Sec-Fetch-Site", "cross-site"), ("Sec-Fetch-Mode", "navigate"), ("Sec-Fetch-Dest", destination)];
        http.request(method, path, &headers, "").status != 403
    };
    assert_eq!(
        requests().filter(|(method, path)| arrives(method, path, "document")).collect::<Vec<_>>(),
        [("GET", "/".into())]
    );
    assert!(!arrives("GET", "/", "iframe"));
}

#[test]
fn every_reply_forbids_framing_sniffing_caching_and_sharing() {
    let home = Home::new();
    let http = Http::of(&home);
    for (method, path) in requests() {
        for headers in [&[][..], &[("Origin", "null")]] {
            let reply = http.request(method, &path, headers, "");
            let policy = reply.header("content-security-policy").unwrap();
            assert!(policy.starts_with("default-src 'self';") && policy.ends_with("frame-ancestors 'none'"));
            assert_eq!(reply.header("x-content-type-options"), Some("nosniff"));
            assert_eq!(reply.header("cache-control"), Some("no-store"));
            assert!(!reply.headers.iter().any(|(name, _)| name.starts_with("access-control")));
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs root"]
fn no_route_answers_another_user() {
    let home = Home::new();
    let http = Http::of(&home);
    crate::os::as_nobody(|| {
        for (method, path) in requests() {
            let reply = http.request(method, &path, &[], EVENT);
            assert_eq!(reply.json()["error"], "andon answers only the user who runs it", "{method} {path}");
        }
    });
    home.expect(&[]);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs root"]
fn another_user_can_neither_crowd_us_out_nor_slip_in_by_hanging_up() {
    let home = Home::new();
    let http = Http::of(&home);
    let mut ours = http.connect();
    let mut ask = || {
        ours.send(http.head("GET", "/health", &[], 0));
        ours.reply().status
    };
    assert_eq!(ask(), 200);
    let _crowd = crate::os::as_nobody(|| {
        // The kernel reports a socket that has been closed as root's.
        (0..50).for_each(|_| http.connect().send(http.head("POST", "/hook", &[], EVENT.len()) + EVENT));
        (0..300).map(|_| http.connect()).collect::<Vec<_>>()
    });
    assert_eq!(http.get("/health").status, 200);
    assert_eq!(ask(), 200);
    home.expect(&[]);
}
