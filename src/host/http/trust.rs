//! Who is answered: the user's own programs and our own page, but no other user and no other web page.

use super::{HttpError, connections::Caller};
use crate::host::os::desktop;
use axum::{
    extract::Request,
    http::{HeaderValue, Method, StatusCode},
    middleware::Next,
    response::{IntoResponse, Response},
};

const LOOPBACK_NAMES: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

/// With mirrored networking, no Linux socket is at the other end of a connection from Windows.
const UNKNOWN_CALLER_IN_WSL: &str = "andon answers only the user who runs it, and with WSL's mirrored networking can't \
    tell who calls from Windows. Use a browser inside WSL, or set networkingMode=nat in .wslconfig";

/// On every reply, so that no other page can frame, embed, guess at or keep one.
const PROTECTIONS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
];

pub async fn guard(request: Request, next: Next) -> Response {
    let mut response = match check(&request) {
        Ok(()) => next.run(request).await,
        Err(reason) => HttpError::new(StatusCode::FORBIDDEN, reason).into_response(),
    };
    for (name, value) in PROTECTIONS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn check(request: &Request) -> Result<(), &'static str> {
    let all = |name| request.headers().get_all(name).iter().map(|value| value.to_str().unwrap_or_default());
    if request.extensions().get::<Caller>().is_none() {
        return Err(if desktop::is_wsl() { UNKNOWN_CALLER_IN_WSL } else { "andon answers only the user who runs it" });
    }
    // A page that has pointed its own name at this machine still sends that name.
    let hosts: Vec<_> = all("host").chain(request.uri().authority().map(|authority| authority.as_str())).collect();
    let host = hosts.first().filter(|&host| is_loopback(host) && hosts.iter().all(|other| other == host));
    let host = host.ok_or("the host must be localhost, 127.0.0.1 or [::1]")?;

    // Our origin is the address by which the browser reached us, which a tunnel may have given another port.
    let own_origin = all("origin").all(|origin| origin.strip_prefix("http://") == Some(host));
    let own_site = all("sec-fetch-site").all(|site| matches!(site, "same-origin" | "none"));
    let follows_link = (request.method(), request.uri().path()) == (&Method::GET, "/")
        && all("sec-fetch-mode").eq(["navigate"])
        && all("sec-fetch-dest").eq(["document"]);
    if own_origin && (own_site || follows_link) { Ok(()) } else { Err("andon does not answer other web pages") }
}

fn is_loopback(host: &str) -> bool {
    let without_port = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    let name = without_port.map_or(host, |(name, _)| name);
    LOOPBACK_NAMES.iter().any(|known| known.eq_ignore_ascii_case(name))
}
