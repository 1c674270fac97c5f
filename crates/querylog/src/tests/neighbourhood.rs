//! What becomes of the raw strings that a cluster returns.

use serde_json::{from_value, json};

use super::*;
use crate::neighbourhood::{Feature, Neighbourhood, Query};

#[test]
fn spellings_merge_with_their_statistics_and_the_sample_stands_for_the_rest() {
    let near = json!([
        {"id": 1, "query": "Rice", "searches": 1, "url_square": 4, "degree": 8},
        {"id": 2, "query": "rice", "searches": 3, "url_square": 9, "degree": 4},
        {"id": 3, "query": "\u{200B}", "searches": 1},
    ]);
    let sample = json!([{"query": "rice", "searches": 3, "degree": 99}, {"query": "oats", "searches": 2, "degree": 5}]);
    let click = |url: &str, query: i64| json!({"url": url, "edges": [{"query": query, "count": 2}], "other_queries": 1, "other_clicks": 5});
    let advert = "click.cpc.sogou.com/bill?url=http://a.example/x";
    let features = json!([
        click("http://a.example/x#top", 1),
        click(advert, 2),
        click("http://a.example/unseen", 3)
    ]);
    let near: Vec<Query> = from_value(near).unwrap();
    let sample: Vec<Query> = from_value(sample).unwrap();
    let features = |take: &mut dyn FnMut(Feature)| {
        from_value::<Vec<Feature>>(features)
            .unwrap()
            .into_iter()
            .for_each(take);
        Ok::<_, Error>(())
    };
    let part = Neighbourhood {
        near: &near,
        sample: &sample,
        queries: 13,
        unlinked_share: 0.5,
    };
    let graph = part.graph(features, &Progress::default()).unwrap();

    assert_eq!(
        clicks(&(graph.clone(), LogReport::default())),
        ["oats", "rice > http://a.example/x ×4"]
    );
    let [rice, oats] = ["RICE", "oats"].map(|query| graph.find(query).unwrap());
    let whole = graph.whole.as_ref().unwrap();
    let around = &whole.surroundings;
    assert_eq!(
        (
            graph.searches[rice],
            around.degrees[rice],
            around.sides[1].squares[rice]
        ),
        (4, 5.0, 13.0)
    );
    assert_eq!(
        (&around.sides[1].holders[..], &whole.other_clicks[..]),
        (&[2.0][..], &[10.0][..])
    );
    assert_eq!([around.mass(rice), around.mass(oats)], [1.0, 10.0]);
}
