//! Which column holds what: found from the names in a header, or given by the option `columns`.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use termsift_input::error::{Code, Result};
use termsift_language::fold::{fold, one_line};

/// Each is a column's name in the header, or its number counting from 1; an empty name leaves the
/// role out. The text `query=Keyword,url=3` is also taken for the whole.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(try_from = "Value")]
pub struct Columns {
    pub query: Option<String>,
    pub user: Option<String>,
    pub url: Option<String>,
    pub clicks: Option<String>,
    pub date: Option<String>,
    /// The clicked page's title, which is mined in place of the page.
    pub title: Option<String>,
}

const EXPECTED: &str = "expected pairs such as query=Keyword,url=3, for the roles query, user, url, clicks, date and title";

impl FromStr for Columns {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let pair = |pair: &str| {
            pair.split_once('=')
                .map(|(role, name)| (role.trim().to_owned(), name.trim().into()))
        };
        Value::Object(
            text.split(',')
                .map(pair)
                .collect::<Option<_>>()
                .ok_or(EXPECTED)?,
        )
        .try_into()
    }
}

impl TryFrom<Value> for Columns {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let mut roles = match value {
            Value::String(text) => return text.parse(),
            Value::Object(roles) => roles,
            _ => return Err(EXPECTED),
        };
        let [query, user, url, clicks, date, title] =
            ROLES.map(|(role, _)| match roles.remove(role) {
                None | Some(Value::Null) => Ok(None),
                Some(Value::String(name)) => Ok(Some(name)),
                Some(Value::Number(number)) => Ok(Some(number.to_string())),
                Some(_) => Err(EXPECTED),
            });
        let columns = Self {
            query: query?,
            user: user?,
            url: url?,
            clicks: clicks?,
            date: date?,
            title: title?,
        };
        if roles.is_empty() {
            Ok(columns)
        } else {
            Err(EXPECTED)
        }
    }
}

impl fmt::Display for Columns {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let pairs = ROLES
            .iter()
            .zip(self.given())
            .filter_map(|((role, _), name)| Some(format!("{role}={}", name?)));
        f.write_str(&pairs.collect::<Vec<_>>().join(","))
    }
}

/// Positions in a row, counting from 0.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Positions {
    pub query: usize,
    pub user: Option<usize>,
    pub url: Option<usize>,
    pub clicks: Option<usize>,
    pub date: Option<usize>,
    pub title: Option<usize>,
}

impl Positions {
    /// Each column by its name in `header`, or by its number where it has none.
    pub fn named(self, header: &[String]) -> Columns {
        let name = |at: usize| match header
            .get(at)
            .filter(|name| name.contains(char::is_alphanumeric))
        {
            Some(name) => one_line(name).chars().take(60).collect(),
            None => (at + 1).to_string(),
        };
        let is_there = |&at: &usize| header.is_empty() || at < header.len();
        let positions = [
            Some(self.query),
            self.user,
            self.url,
            self.clicks,
            self.date,
            self.title,
        ];
        let [query, user, url, clicks, date, title] =
            positions.map(|at| at.filter(is_there).map(name));
        Columns {
            query,
            user,
            url,
            clicks,
            date,
            title,
        }
    }
}

/// For each role, the names that it goes by, as `simplify` leaves them. A name in an earlier group
/// wins, so that `user_id` is preferred to `session`; two names from one group are ambiguous.
const ROLES: [(&str, &[&str]); 6] = [
    (
        "query",
        &[
            "query userquery searchquery querytext querystring searchterm searchterms searchkeyword searchphrase keyword \
         keywords queries topqueries 查询词 查询 搜索词 检索词 关键词 关键字 搜索关键词 查询关键词 用户查询 热门查询",
            "q term search searchtext phrase",
        ],
    ),
    (
        "user",
        &[
            "user userid uid anonid username userpseudoid 用户 用户id 用户编号 用户标识",
            "client clientid visitor visitorid customerid cookie cookieid deviceid 访客id",
            "session sessionid visitid sid 会话 会话id",
        ],
    ),
    (
        "url",
        &[
            "clickurl clickedurl resulturl targeturl clickedpage clickedlink searchdestinationpage 用户点击的url 点击url 点击的url 点击链接",
            "url uri pageurl documenturl 网址 链接",
            "link href landingpage pagepath destinationpage pagelocation pagepathandscreenclass pagepathquerystring \
             pagepathquerystringandscreenclass 页面 网页 着陆页 页面路径 受访页面",
            "page",
            "docid did documentid document objectid productid itemid resultid sku path 文档id",
        ],
    ),
    (
        "clicks",
        &[
            "clicks click clickcount numclicks urlclicks 点击 点击数 点击次数 点击量",
            "count frequency freq searches eventcount totaluniquesearches 事件数 次数 搜索次数",
        ],
    ),
    (
        "date",
        &[
            "date day datadate 日期",
            "timestamp datetime querytime eventtime createdat ts 访问时间 搜索时间",
            "time 时间",
        ],
    ),
    (
        "title",
        &[
            "clickedtitle clicktitle resulttitle 点击标题 结果标题",
            "title doctitle documenttitle producttitle itemtitle 标题 文档标题 商品标题",
            "pagetitle 页面标题 网页标题",
        ],
    ),
];

/// A header cell without case, spacing, punctuation or a unit in brackets.
pub fn simplify(name: &str) -> String {
    let name = fold(name);
    let name = name
        .split_once(['(', '['])
        .map(|(name, _)| name)
        .filter(|name| !name.is_empty())
        .unwrap_or(&name);
    name.chars().filter(|c| c.is_alphanumeric()).collect()
}

impl Columns {
    fn given(&self) -> [Option<&str>; 6] {
        [
            &self.query,
            &self.user,
            &self.url,
            &self.clicks,
            &self.date,
            &self.title,
        ]
        .map(Option::as_deref)
    }

    /// Every name, simplified, that a header could have for a role.
    pub fn known_names(&self) -> Vec<String> {
        let usual = ROLES
            .iter()
            .flat_map(|(_, groups)| groups.iter().flat_map(|group| group.split(' ')));
        let given = self
            .given()
            .into_iter()
            .flatten()
            .filter(|name| name.parse::<usize>().is_err());
        usual
            .chain(given)
            .map(simplify)
            .filter(|name| !name.is_empty())
            .collect()
    }

    /// For each role, the cells of a would-be header that claim it by name.
    fn claims(&self, names: &[String]) -> [Vec<usize>; 6] {
        let matching = |accept: &dyn Fn(&str) -> bool| {
            (0..names.len())
                .filter(|&at| accept(&names[at]))
                .collect::<Vec<_>>()
        };
        let given = self.given();
        let taken: Vec<String> = given.iter().flatten().map(|name| simplify(name)).collect();
        std::array::from_fn(|role| {
            match given[role].filter(|name| name.parse::<usize>().is_err()) {
                Some(wanted) => matching(&|name| !name.is_empty() && name == simplify(wanted)),
                None => {
                    let is_free = |name: &str| !taken.iter().any(|taken| taken == name);
                    let named = |group: &&str| {
                        matching(&|name| {
                            is_free(name) && group.split(' ').any(|known| known == name)
                        })
                    };
                    ROLES[role]
                        .1
                        .iter()
                        .map(named)
                        .find(|found| !found.is_empty())
                        .unwrap_or_default()
                }
            }
        })
    }

    /// How much a row looks like a header: the number of roles that it names, if the query is one
    /// of them.
    pub fn header_strength(&self, names: &[String]) -> usize {
        let claims = self.claims(names);
        let named = claims.iter().filter(|cells| !cells.is_empty()).count();
        if !claims[0].is_empty() || self.query_number().is_some() {
            named
        } else {
            0
        }
    }

    /// Whether a column of this name would hold the user, the URL and the title.
    pub fn names_user_url_or_title(&self, name: &str) -> [bool; 3] {
        let [_, user, url, _, _, title] = self.claims(&[simplify(name)]);
        [user, url, title].map(|cells| !cells.is_empty())
    }

    pub fn query_number(&self) -> Option<usize> {
        self.query.as_ref()?.parse().ok()
    }

    /// The positions under a header of simplified `names`, which are empty for a file without one.
    pub fn positions(&self, names: &[String]) -> Result<Positions> {
        let given = self.given();
        let claims = self.claims(names);
        let mut found = [None; 6];
        for (role, (label, _)) in ROLES.iter().enumerate() {
            let refuse = |cause: String| Err(Code::UnreadableInput.because(cause));
            found[role] = match (given[role].map(str::parse::<usize>), &claims[role][..]) {
                (Some(Ok(number)), _) if (1..=names.len()).contains(&number) => Some(number - 1),
                (Some(Ok(number)), _) => {
                    return refuse(format!(
                        "columns puts {label} in column {number} of {}",
                        names.len()
                    ));
                }
                (Some(Err(_)), []) if given[role] != Some("") => {
                    return refuse(format!(
                        "the header has no column {:?}, which columns names",
                        given[role].unwrap_or("")
                    ));
                }
                // Two columns of dates matter only when filtering, and then nearly always agree.
                (_, [one, other, ..]) if *label != "date" => {
                    let one = one + 1;
                    let other = other + 1;
                    return refuse(format!(
                        "columns {one} and {other} could both be the {label}; choose with the option columns, as in {label}={one}"
                    ));
                }
                (_, cells) => cells.first().copied(),
            };
        }
        let [query, user, url, clicks, date, title] = found;
        let query = query.ok_or_else(|| {
            Code::UnreadableInput.because("no column holds the query; set the option columns")
        })?;
        Ok(Positions {
            query,
            user,
            url,
            clicks,
            date,
            title,
        })
    }
}
