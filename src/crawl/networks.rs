//! The set of addresses that termsift may connect to, and what the word `public` means.

use std::{
    fmt,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    str::FromStr,
    sync::LazyLock,
};

use ipnet::IpNet;

/// Blocks of the IANA special-purpose registries, multicast, and the one cloud metadata address
/// that lies in public space. All IPv6 outside 2000::/3 is special too; those listed are the ones
/// that an operator may want to allow.
const SPECIAL: &str = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16/32 169.254.0.0/16 172.16.0.0/12 \
    192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/4 \
    240.0.0.0/4 2001::/23 2001:db8::/32 2002::/16 3fff::/20 fc00::/7 fe80::/10";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Networks {
    public: bool,
    blocks: Vec<IpNet>,
}

impl Networks {
    pub fn allows(&self, address: IpAddr) -> bool {
        let address = destination(address);
        self.blocks.iter().any(|block| block.contains(&address))
            || self.public && special_block(address).is_none()
    }

    pub(super) fn allows_all(&self) -> bool {
        let whole = |v4| {
            self.blocks
                .iter()
                .any(|block| block.prefix_len() == 0 && block.addr().is_ipv4() == v4)
        };
        whole(true) && whole(false)
    }
}

/// The block that keeps an address from being public.
pub(super) fn special_block(address: IpAddr) -> Option<IpNet> {
    static BLOCKS: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
        SPECIAL
            .split_whitespace()
            .map(|block| block.parse().expect("a CIDR block"))
            .collect()
    });
    let address = destination(address);
    let is_unassigned = matches!(address, IpAddr::V6(v6) if v6.segments()[0] >> 13 != 1);
    BLOCKS
        .iter()
        .copied()
        .find(|block| block.contains(&address))
        .or(is_unassigned.then(|| address.into()))
}

/// IPv4-mapped and NAT64 addresses lead to the IPv4 address that they carry.
fn destination(address: IpAddr) -> IpAddr {
    const NAT64: Ipv6Addr = Ipv6Addr::new(0x64, 0xff9b, 0, 0, 0, 0, 0, 0);
    match address {
        IpAddr::V6(v6) if v6.to_bits() >> 32 == NAT64.to_bits() >> 32 => {
            Ipv4Addr::from(v6.to_bits() as u32).into()
        }
        _ => address.to_canonical(),
    }
}

impl Default for Networks {
    fn default() -> Self {
        Self {
            public: true,
            blocks: Vec::new(),
        }
    }
}

impl FromStr for Networks {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let mut networks = Self {
            public: false,
            blocks: Vec::new(),
        };
        for item in list.split(',').map(str::trim) {
            if item.eq_ignore_ascii_case("public") {
                networks.public = true;
            } else {
                let block = item
                    .parse()
                    .or_else(|_| item.parse::<IpAddr>().map(IpNet::from));
                let advice = |_| {
                    format!(
                        "{item:?} is not \"public\", an address or a CIDR block such as 10.0.0.0/8"
                    )
                };
                networks.blocks.push(block.map_err(advice)?);
            }
        }
        Ok(networks)
    }
}

impl fmt::Display for Networks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let public = self.public.then(|| "public".to_owned());
        f.write_str(
            &public
                .into_iter()
                .chain(self.blocks.iter().map(IpNet::to_string))
                .collect::<Vec<_>>()
                .join(","),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowed<'a>(networks: &str, addresses: &'a str) -> Vec<&'a str> {
        let networks: Networks = networks.parse().unwrap();
        addresses
            .split_whitespace()
            .filter(|address| networks.allows(address.parse().unwrap()))
            .collect()
    }

    #[test]
    fn public_excludes_special_ranges() {
        let special = "0.0.0.0 10.255.255.255 100.64.0.0 100.100.100.200 127.0.0.1 168.63.129.16 169.254.169.254 \
            172.16.0.0 172.31.255.255 192.0.0.192 192.0.2.1 192.168.1.1 198.19.0.1 198.51.100.1 203.0.113.1 224.0.0.1 \
            255.255.255.255 :: ::1 100::1 2001::1 2001:db8::1 3fff::1 5f00::1 fd00:ec2::254 fe80::1 fec0::1 ff02::1";
        assert_eq!(allowed("public", special), [""; 0]);
    }

    #[test]
    fn public_includes_the_neighbours_of_special_ranges() {
        let public = "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255 \
            2001:200::1 2003::1 2a00::1";
        assert_eq!(allowed("public", public).len(), 10);
    }

    #[test]
    fn an_ipv4_address_cannot_hide_in_an_ipv6_one() {
        let hidden = "::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::10.0.0.1 2002:7f00:1:: ::ffff:0:10.0.0.1";
        assert_eq!(allowed("public", hidden), [""; 0]);
        assert_eq!(
            allowed("public", "::ffff:11.0.0.1 64:ff9b::11.0.0.1").len(),
            2
        );
        assert_eq!(allowed("::/0", "::ffff:10.0.0.1"), [""; 0]);
    }

    #[test]
    fn a_list_allows_only_what_it_names() {
        let addresses = "10.1.2.3 10.2.0.1 11.0.0.1 ::1 ::ffff:10.1.0.1";
        assert_eq!(
            allowed("10.1.0.0/16, ::1", addresses),
            ["10.1.2.3", "::1", "::ffff:10.1.0.1"]
        );
        assert_eq!(
            allowed("10.2.0.0/16,public", addresses),
            ["10.2.0.1", "11.0.0.1"]
        );
    }

    #[test]
    fn a_bad_list_names_the_item_at_fault() {
        for (list, item) in [
            ("public,intranet", "\"intranet\""),
            ("10.0.0.0/33", "\"10.0.0.0/33\""),
            ("", "\"\""),
        ] {
            assert!(list.parse::<Networks>().unwrap_err().starts_with(item));
        }
    }
}
