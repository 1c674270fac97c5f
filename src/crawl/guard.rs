//! Keeps requests inside the allowed networks. `check_url` covers schemes and literal addresses,
//! and the client's resolver covers names, so the address that is checked is the one that is
//! dialled. A caller needs both.

use std::{error::Error, io, iter, net::IpAddr, net::SocketAddr};

use ipnet::IpNet;
use reqwest::{
    ClientBuilder,
    dns::{Addrs, Name, Resolve, Resolving},
    redirect,
};
use url::{Host, Url};

use super::networks::{Networks, special_block};

/// Why a URL may not be fetched. It names a block, so that a job cannot be used to read an
/// intranet's DNS.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("not an http or https URL")]
    Scheme,
    #[error("at an address in {0}")]
    Special(IpNet),
    #[error("at a public address")]
    Public,
}

impl Refusal {
    /// The refusal behind a guarded client's error, if that is what it was.
    pub fn behind(error: &reqwest::Error) -> Option<Self> {
        cause(error).copied()
    }

    /// What to add to the list of networks to allow the URL.
    pub fn remedy(self) -> Option<String> {
        match self {
            Self::Scheme => None,
            Self::Special(block) => Some(block.to_string()),
            Self::Public => Some("public".into()),
        }
    }
}

pub fn check_url(url: &Url, networks: &Networks) -> Result<(), Refusal> {
    match (url.scheme(), url.host()) {
        ("http" | "https", Some(Host::Domain(_))) => Ok(()),
        ("http" | "https", Some(Host::Ipv4(address))) => check_address(address.into(), networks),
        ("http" | "https", Some(Host::Ipv6(address))) => check_address(address.into(), networks),
        _ => Err(Refusal::Scheme),
    }
}

pub(super) fn check_address(address: IpAddr, networks: &Networks) -> Result<(), Refusal> {
    if networks.allows(address) {
        Ok(())
    } else {
        Err(special_block(address).map_or(Refusal::Public, Refusal::Special))
    }
}

/// A client that resolves names only to allowed addresses, follows no redirect and ignores the
/// environment's proxies. Literal addresses bypass a resolver, so pass each URL to `check_url`
/// first.
pub fn guarded_client(networks: &Networks) -> ClientBuilder {
    unguarded_client().dns_resolver(Resolver(networks.clone()))
}

/// Must be called before any HTTP client is built.
pub fn install_crypto() {
    // An error only says that the process already has a provider.
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but it builds with only a C compiler"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
}

pub(super) fn unguarded_client() -> ClientBuilder {
    install_crypto();
    reqwest::Client::builder()
        .no_proxy()
        .redirect(redirect::Policy::none())
}

struct Resolver(Networks);

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let networks = self.0.clone();
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            Ok(Box::new(dialable(found, &networks)?.into_iter()) as Addrs)
        })
    }
}

/// The allowed ones among a name's addresses.
fn dialable(mut found: Vec<SocketAddr>, networks: &Networks) -> Result<Vec<SocketAddr>, Refusal> {
    let first = found.iter().map(SocketAddr::ip).min();
    found.retain(|address| networks.allows(address.ip()));
    first
        .filter(|_| found.is_empty())
        .map_or(Ok(()), |address| check_address(address, networks))?;
    Ok(found)
}

/// The first error of a type in a chain of causes. `io::Error::source` skips the error that it
/// wraps.
pub(super) fn cause<'a, E: Error + 'static>(error: &'a (dyn Error + 'static)) -> Option<&'a E> {
    let next = |&error: &&'a (dyn Error + 'static)| match error.downcast_ref::<io::Error>() {
        Some(error) => error.get_ref().map(|inner| inner as &(dyn Error + 'static)),
        None => error.source(),
    };
    iter::successors(Some(error), next).find_map(|error| error.downcast_ref())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(url: &str, networks: &str) -> Result<(), Refusal> {
        check_url(&url.parse().unwrap(), &networks.parse().unwrap())
    }

    fn special(block: &str) -> Refusal {
        Refusal::Special(block.parse().unwrap())
    }

    #[test]
    fn only_http_and_https_pass() {
        for url in [
            "file:///etc/hosts",
            "ftp://a.example/",
            "data:text/plain,a",
            "ws://a.example/",
        ] {
            assert_eq!(check(url, "0.0.0.0/0,::/0"), Err(Refusal::Scheme), "{url}");
        }
        assert_eq!(check("HTTPS://a.example/", "public"), Ok(()));
    }

    #[test]
    fn every_spelling_of_an_address_is_checked() {
        for host in [
            "127.1",
            "2130706433",
            "0x7f000001",
            "0177.0.0.1",
            "[::ffff:7f00:1]",
            "a.example@127.0.0.1",
            "①27.0.0.1.",
        ] {
            assert_eq!(
                check(&format!("http://{host}/"), "public"),
                Err(special("127.0.0.0/8")),
                "{host}"
            );
        }
    }

    #[test]
    fn a_refusals_remedy_allows_the_url() {
        for url in [
            "http://10.9.8.7/",
            "http://11.0.0.1/",
            "http://[::1]/",
            "http://[fd12::1]/",
            "http://[::ffff:a00:1]/",
        ] {
            let remedy = check(url, "192.0.2.0/24").unwrap_err().remedy().unwrap();
            assert_eq!(check(url, &remedy), Ok(()), "{url}");
        }
    }

    #[test]
    fn a_name_is_dialled_only_at_its_allowed_addresses() {
        let [private, public] =
            ["10.0.0.1:0", "11.0.0.1:0"].map(|address| address.parse().unwrap());
        assert_eq!(
            dialable(vec![private, public], &Networks::default()),
            Ok(vec![public])
        );
        assert_eq!(
            dialable(vec![private], &Networks::default()),
            Err(special("10.0.0.0/8"))
        );
    }
}
