//! A site's robots.txt, by RFC 9309: how it is fetched, what its failures mean, and the rules that
//! it gives.

use std::time::Duration;

use percent_encoding::{percent_decode, percent_encode_byte};
use texting_robots::Robot;
use url::{Position, Url};

use super::{
    Memory, Validators, check_url,
    compute::compute,
    exchange::Request,
    report::{Miss, Stop},
    request::{Requester, requestable},
};

// The RFC's own figures.
const MAX_SIZE: usize = 500 << 10;
const MAX_REDIRECTS: usize = 5;
const EXPIRY: Duration = Duration::from_hours(24);
/// Each rule with a `$` is compiled to a regular expression of several kilobytes.
const MAX_ANCHORED_RULES: usize = 2000;

pub(super) struct Rules(Robot);

impl Rules {
    fn parse(name: &str, file: &[u8]) -> Option<Self> {
        let anchored = file
            .split(|byte| b"\r\n\0".contains(byte))
            .filter(|line| line.contains(&b'$'))
            .count();
        if anchored > MAX_ANCHORED_RULES {
            return None;
        }
        Robot::new(name, normalise(file).as_bytes()).ok().map(Self)
    }

    pub fn allow(&self, url: &Url) -> bool {
        self.0
            .allowed(&normalise(url[Position::BeforePath..].as_bytes()))
    }

    pub fn delay(&self) -> Duration {
        Duration::from_secs_f32(
            self.0
                .delay
                .unwrap_or_default()
                .clamp(0.0, EXPIRY.as_secs_f32()),
        )
    }
}

/// One spelling for rules and paths: unreserved characters bare, and other escapes and all
/// non-ASCII bytes as `%XX`.
fn normalise(text: &[u8]) -> String {
    let mut rest = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let mut normal = String::with_capacity(rest.len());
    while let Some(&first) = rest.first() {
        let is_escape = matches!(rest, [b'%', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit());
        let byte = percent_decode(rest).next().unwrap_or(first);
        if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) || byte.is_ascii() && !is_escape
        {
            normal.push(byte.into());
        } else {
            normal.push_str(percent_encode_byte(byte));
        }
        rest = &rest[if is_escape { 3 } else { 1 }..];
    }
    normal
}

/// Gives the delay for a URL's host, as far as the crawl knows it yet.
type DelayOf<'a> = &'a (dyn Fn(&Url) -> Duration + Sync);

/// The rules of the URL's origin. While they cannot be had, nothing there may be fetched.
pub(super) async fn rules(
    requester: &Requester<'_, impl Memory>,
    url: &Url,
    rank: usize,
    delay_of: DelayOf<'_>,
) -> Result<Rules, Stop> {
    let origin = url.origin().ascii_serialization();
    // A page's URL always has a path, so this key is never one that the caller holds.
    let _only_fetcher = requester.state.fetching.enter(&origin).await;
    let file = match requester.memory.robots(&origin).await? {
        Some(file) => file,
        None => {
            let file = fetch(requester, url, rank, delay_of).await?;
            requester.memory.keep_robots(&origin, &file, EXPIRY).await?;
            file
        }
    };
    let name = requester.settings().robots_name().to_owned();
    Ok(compute(move || Rules::parse(&name, &file))
        .await
        .flatten()
        .ok_or(Miss::RobotsTooComplex)?)
}

/// A file that is missing, forbidden or behind too many redirects is an empty one.
async fn fetch(
    requester: &Requester<'_, impl Memory>,
    page: &Url,
    rank: usize,
    delay_of: DelayOf<'_>,
) -> Result<Vec<u8>, Stop> {
    let mut url = page.join("/robots.txt").map_err(|_| Miss::BadUrl)?;
    for _ in 0..=MAX_REDIRECTS {
        check_url(&url, &requester.settings().crawl_networks).map_err(Miss::Refused)?;
        let delay = delay_of(&url);
        let request = Request {
            url,
            validators: Validators::default(),
            max_size: MAX_SIZE,
        };
        let mut reply =
            requester
                .request(request, delay, rank)
                .await
                .map_err(|stop| match stop {
                    Stop::Miss(Miss::Fault(fault)) if fault.is_of_one_url() => {
                        Miss::RobotsUnreachable(fault).into()
                    }
                    stop => stop,
                })?;
        if let Some(location) = reply.location {
            url = requestable(location);
            continue;
        }
        if reply.is_cut {
            // Half a rule would be a wider rule.
            reply
                .body
                .truncate(memchr::memrchr2(b'\n', b'\r', &reply.body).unwrap_or(0));
        }
        return Ok(reply.body);
    }
    Ok(Vec::new())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowed<'a>(file: &[u8], paths: &'a str) -> Vec<&'a str> {
        let rules = Rules::parse("termsift", file).unwrap();
        paths
            .split(' ')
            .filter(|path| rules.allow(&format!("http://a.example{path}").parse().unwrap()))
            .collect()
    }

    #[test]
    fn our_groups_are_merged_and_replace_the_general_one() {
        let file = "\u{feff}User-agent: TermSift\nDisallow: /a\n\nUser-agent: *\nDisallow: /\n\nUser-agent: termsift\nDisallow: /b";
        assert_eq!(allowed(file.as_bytes(), "/a /b /c"), ["/c"]);
    }

    #[test]
    fn the_longest_rule_wins_and_allow_wins_a_tie() {
        let file =
            b"User-agent: *\nDisallow: /a\nAllow: /a/b\nDisallow: /c\nAllow: /c\nDisallow: /*.pdf$\nDisallow: /*?s=";
        assert_eq!(
            allowed(file, "/a/x /a/b /c /x.pdf /x.pdf?v=1 /x?s=1"),
            ["/a/b", "/c", "/x.pdf?v=1"]
        );
    }

    #[test]
    fn rules_match_whatever_the_escaping() {
        let file = [
            "User-agent: *\nDisallow: /稻\nDisallow: /%7euser\nDisallow: /a%2Fb\nDisallow: /"
                .as_bytes(),
            b"\xb5\xbe",
        ];
        assert_eq!(
            allowed(
                &file.concat(),
                "/%e7%a8%bb /~user /%7Euser /a%2fb /a/b /%B5%BE"
            ),
            ["/a/b"]
        );
    }

    #[test]
    fn an_absurd_crawl_delay_is_bounded() {
        let delay = |value| {
            Rules::parse(
                "a",
                format!("User-agent: *\nCrawl-delay: {value}").as_bytes(),
            )
            .unwrap()
            .delay()
        };
        assert_eq!(
            ["0.5", "inf", "NaN", "-1"].map(delay),
            [
                Duration::from_millis(500),
                EXPIRY,
                Duration::ZERO,
                Duration::ZERO
            ]
        );
    }
}
