//! The one canonical form of a URL, under which clicks and pages meet. What was clicked may also be
//! a relative URL or a document id, which is compared as it is.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use url::Url;

use crate::strings::hash;

const TRACKING: &[&str] = &[
    "_ga", "_gl", "_hsenc", "_hsmi", "dclid", "fbclid", "gbraid", "gclid", "igshid", "mc_cid",
    "mc_eid", "msclkid", "spm", "srsltid", "wbraid", "yclid",
];

/// Identifies a URL whatever its scheme, host case, default port, fragment, tracking parameters and
/// escaping.
pub fn key(url: &str) -> u64 {
    let (has_scheme, rest) = without_scheme(url);
    let is_plain_host = |byte: &u8| !byte.is_ascii_uppercase() && !matches!(byte, b':' | b'/');
    let after_host = rest.bytes().find(|byte| !is_plain_host(byte));
    if after_host == Some(b'/') && memchr::memchr3(b'?', b'#', b'%', rest.as_bytes()).is_none() {
        return hash(rest);
    }
    let (host, path) = split_host(rest);
    if !has_scheme && !is_host(host) && !rest.contains('/') {
        return hash(rest);
    }
    // A fragment such as #/item/7 or #!item is a page of a single-page site.
    let (path, fragment) = path.split_at(path.find('#').unwrap_or(path.len()));
    let route = if fragment.starts_with("#/") || fragment.starts_with("#!") {
        fragment
    } else {
        ""
    };
    let (path, query) = path.split_once('?').unwrap_or((path, ""));

    let mut canonical = Vec::with_capacity(rest.len() + 1);
    canonical.extend(
        host.trim_end_matches(":80")
            .trim_end_matches(":443")
            .bytes(),
    );
    if has_scheme || is_host(host) {
        canonical.make_ascii_lowercase();
    }
    canonical.extend(percent_decode_str(if path.is_empty() { "/" } else { path }));
    for (index, parameter) in query
        .split('&')
        .filter(|parameter| is_meaningful(parameter))
        .enumerate()
    {
        canonical.push(if index == 0 { b'?' } else { b'&' });
        canonical.extend(percent_decode_str(parameter));
    }
    canonical.extend(route.bytes());
    hash(canonical)
}

/// The page behind one of Sogou's advert redirects, which bill an advertiser when fetched. Other
/// URLs pass through.
pub fn without_advert(url: &str) -> Cow<'_, str> {
    const ADVERT_HOST: &[u8] = b"click.cpc.sogou.com";
    let start = without_scheme(url).1.as_bytes().get(..ADVERT_HOST.len());
    if !start.is_some_and(|start| start.eq_ignore_ascii_case(ADVERT_HOST)) {
        return Cow::Borrowed(url);
    }
    let target = url
        .rsplit_once("&url=")
        .or_else(|| url.split_once("?url="))
        .map_or("", |(_, target)| target);
    let target = if target.contains('/') {
        target.into()
    } else {
        percent_decode_str(target).decode_utf8_lossy()
    };
    let is_advert = target.to_ascii_lowercase().contains("click.cpc.sogou.com");
    Cow::Owned(if is_advert {
        String::new()
    } else {
        target.into_owned()
    })
}

/// The address at which a clicked URL can be fetched, if it has one.
pub fn fetchable(url: &str, base: Option<&Url>) -> Option<Url> {
    let host = split_host(url).0;
    let names_a_site = is_host(host)
        && base.is_none_or(|base| {
            host.starts_with("www.") || base.host_str() == host.split(':').next()
        });
    let mut address = if names_a_site {
        Url::parse(&format!("http://{url}"))
    } else if let (None, Some(rest)) = (base, url.strip_prefix("//")) {
        Url::parse(&format!("http://{rest}"))
    } else {
        Url::options().base_url(base).parse(url)
    }
    .ok()?;
    address.set_fragment(None);
    if let Some(query) = address.query() {
        let kept = query
            .split('&')
            .filter(|parameter| is_meaningful(parameter))
            .collect::<Vec<_>>()
            .join("&");
        address.set_query(Some(kept.as_str()).filter(|kept| !kept.is_empty()));
    }
    Some(address)
}

/// Whether a cell is plainly a web address.
pub fn looks_absolute(text: &str) -> bool {
    without_scheme(text).0 || text.starts_with("www.")
}

fn without_scheme(url: &str) -> (bool, &str) {
    let strip = |scheme: &str| {
        url.split_at_checked(scheme.len())
            .filter(|(start, _)| start.eq_ignore_ascii_case(scheme))
    };
    strip("http://")
        .or_else(|| strip("https://"))
        .or_else(|| strip("//"))
        .map_or((false, url), |(_, rest)| (true, rest))
}

fn split_host(url: &str) -> (&str, &str) {
    url.split_at(url.find(['/', '?', '#']).unwrap_or(url.len()))
}

/// Whether the start of a URL without a scheme is a host name, and not a file name or an id.
fn is_host(text: &str) -> bool {
    const FILE_ENDINGS: &[&str] = &[
        "asp", "aspx", "doc", "docx", "htm", "html", "jsp", "md", "pdf", "php", "txt",
    ];
    let name = text
        .split_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok())
        .map_or(text, |(name, _)| name);
    name.parse::<std::net::Ipv4Addr>().is_ok()
        || name.rsplit_once('.').is_some_and(|(start, ending)| {
            !start.is_empty()
                && !start.contains([':', ' '])
                && ending.len() > 1
                && ending.chars().all(char::is_alphabetic)
                && !FILE_ENDINGS
                    .iter()
                    .any(|file| ending.eq_ignore_ascii_case(file))
        })
}

fn is_meaningful(parameter: &str) -> bool {
    let name = parameter.split('=').next().unwrap_or_default();
    !parameter.is_empty() && !name.starts_with("utm_") && !TRACKING.contains(&name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_url_share_a_key() {
        let same = [
            ("http://a.example/x", "HTTPS://A.Example:443/x#top"),
            (
                "a.example/x?id=1",
                "https://a.example/x?utm_source=z&id=1&gclid=9",
            ),
            ("www.a.example", "http://www.a.example/"),
            ("http://a.example/稻", "http://a.example/%E7%A8%bb"),
            ("/wiki/Rice", "/wiki/Rice?utm_medium=x#uses"),
        ];
        same.iter()
            .for_each(|(one, other)| assert_eq!(key(one), key(other), "{one} and {other}"));
        let different = [
            ("a.example/x", "a.example/X"),
            ("a.example/?id=1", "a.example/?id=2"),
            ("a.example/#/one", "a.example/#/two"),
            ("B08x", "b08X"),
            ("doc#1", "doc#2"),
        ];
        different
            .iter()
            .for_each(|(one, other)| assert_ne!(key(one), key(other), "{one} and {other}"));
    }

    #[test]
    fn an_advert_redirect_gives_its_target_or_nothing() {
        assert_eq!(
            without_advert("click.cpc.sogou.com/bill?p=1&url=http://a.example/?b=1"),
            "http://a.example/?b=1"
        );
        assert_eq!(
            without_advert("http://click.cpc.sogou.com/bill?p=1&url=http%3A%2F%2Fa.example"),
            "http://a.example"
        );
        assert_eq!(without_advert("click.cpc.sogou.com/bill?p=1"), "");
    }

    #[test]
    fn relative_urls_need_a_base() {
        let base = Url::parse("https://site.example/docs/").unwrap();
        let address = |url, base| fetchable(url, base).map(String::from);
        assert_eq!(
            address("a.example:81/x?utm_id=1#y", None).unwrap(),
            "http://a.example:81/x"
        );
        assert_eq!(
            address("intro.html", Some(&base)).unwrap(),
            "https://site.example/docs/intro.html"
        );
        assert_eq!(
            address("http://a.example/", Some(&base)).unwrap(),
            "http://a.example/"
        );
        assert_eq!(address("intro.html", None), None);
        assert_eq!(address("B08GPZW3FB", None), None);
    }
}
