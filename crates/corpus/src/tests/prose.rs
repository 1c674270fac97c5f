//! The text that each type of document gives.

use super::{fixtures::*, *};

const ENGLISH: [&str; 4] = [
    "The brown planthopper feeds at the base of the plant, where photo-",
    "synthesis is weak. It passes on grassy stunt and other long-",
    "term diseases, and in the long-term a drought favours the brown",
    "planthopper.",
];
const ENGLISH_JOINED: &str = "The brown planthopper feeds at the base of the plant, where photosynthesis is weak. It passes \
    on grassy stunt and other long-term diseases, and in the long-term a drought favours the brown planthopper.";
const CHINESE: [&str; 3] = [
    "侧柏最主要的蛀干害虫是每年发生一代的双条",
    "杉天牛，幼虫在树皮下取食。除草时不宜用二",
    "甲四氯。",
];

#[test]
fn wrapped_lines_are_rejoined_in_text_markdown_and_pdf() {
    for (lines, joined) in [
        (&ENGLISH[..], ENGLISH_JOINED),
        (&CHINESE[..], &CHINESE.concat()),
    ] {
        assert_eq!(text_of("a.txt", lines.join("\r\n")), joined);
        assert_eq!(text_of("a.md", lines.join("\n")), joined);
        assert_eq!(text_of("a.pdf", pdf(&[lines])), joined);
    }
}

#[test]
fn lists_and_one_sentence_a_line_keep_their_lines() {
    let sentences =
        "The brown planthopper feeds at the base.\nThe stem borer tunnels through the stalk.\n"
            .repeat(5);
    let chinese =
        "稻飞虱以刺吸式口器吸食水稻的汁液。\n二化螟的幼虫钻入茎秆之中取食为害。\n".repeat(5);
    let terms =
        "southern rice black-streaked dwarf virus\nbacterial leaf streak of irrigated rice\n"
            .repeat(5);
    for text in [
        sentences,
        chinese,
        terms,
        "稻飞虱\n二化螟\n纹枯病\n".to_owned(),
    ] {
        assert_eq!(text_of("a.txt", &text), text.trim_end());
        assert_eq!(text_of("a.md", &text), text.trim_end());
    }
}

#[test]
fn markdown_loses_its_markup_and_code() {
    let markdown = "---\nlayout: post\n---\n# Rice *blast*\n\nSee [the **fungus**](http://a.example) ![photo](p.png)in `C++`.\n\n\
        ```\nlet x = 1;\n```\n\n- 稻**瘟**病\n- sheath blight\n\n| host | pest |\n|--|--|\n| rice | borer |\n\n<div>leaf <b>spot</b></div>\n";
    let expected = "Rice blast\nSee the fungus in C++.\n稻瘟病\nsheath blight\nhost\npest\nrice\nborer\nleaf spot";
    assert_eq!(text_of("a.md", markdown), expected);
}

#[test]
fn a_pdf_loses_its_running_lines_and_reads_on_across_pages() {
    let pages: [&[&str]; 2] = [
        &[
            "Crop Notes, volume 3",
            ENGLISH[0],
            ENGLISH[1],
            ENGLISH[2],
            "Page 1",
        ],
        &["Crop Notes, volume 3", ENGLISH[3], "Page 2"],
    ];
    assert_eq!(text_of("a.pdf", pdf(&pages)), ENGLISH_JOINED);
}

#[test]
fn chinese_wrapped_at_a_count_of_characters_is_rejoined() {
    let text = "侧柏最主要的蛀干害虫是双条杉天牛，幼虫在树皮下取食。".repeat(6)
        + "其学名为Semanotus，每年发生一代。"
        + &"成虫在早春出孔。".repeat(6);
    let characters: Vec<char> = text.chars().collect();
    let lines: Vec<String> = characters.chunks(25).map(String::from_iter).collect();
    assert_eq!(text_of("a.txt", lines.join("\n")), text);
}

#[test]
fn a_pdf_has_no_gaps_in_chinese_prose() {
    assert_eq!(
        text_of("a.pdf", pdf(&[&["防治 稻飞 虱，要趁早。"]])),
        "防治稻飞虱，要趁早。"
    );
}

#[test]
fn docx_runs_are_joined_without_deleted_text() {
    assert_eq!(
        text_of("a.docx", docx(DOCX_BODY)),
        "双条杉天牛\nR&D ω-3\n侧柏"
    );
}

fn words(document: &Document) -> Vec<(&str, Option<usize>)> {
    document
        .parse
        .iter()
        .flatten()
        .flatten()
        .map(|word| (&document.text[word.span.clone()], word.head))
        .collect()
}

#[test]
fn conllu_words_point_into_the_text() {
    let (documents, _) = read_one("a", CONLLU).unwrap();
    assert_eq!(
        contents(&documents),
        [("first", "Weevils don't fly."), ("second", "du riz")]
    );
    assert_eq!(
        words(&documents[0]),
        [
            ("Weevils", Some(3)),
            ("do", Some(3)),
            ("n't", Some(3)),
            ("fly", None),
            (".", Some(3))
        ]
    );
    assert_eq!(
        words(&documents[1]),
        [("du", Some(2)), ("", Some(2)), ("riz", None)]
    );
}

#[test]
fn conllu_without_text_is_spaced_as_its_script_is() {
    let sentence = |forms: &[&str]| -> String {
        forms
            .iter()
            .zip(1..)
            .map(|(form, id)| format!("{id}\t{form}\t_\t_\tn\t_\t{}\tATT\t_\t_\n", id - 1))
            .collect()
    };
    let chinese = sentence(&["维生素", "B12", "缺乏", "。"]);
    let bad_head = "1\tx\t_\t_\tn\t_\t9\tATT\t_\t_\n";
    let spaced = format!("# text = 维生素 B12 缺乏 。\n{chinese}");
    let (documents, report) = read_one(
        "a",
        [
            &chinese,
            &sentence(&["Rice", "blast", "."]),
            bad_head,
            &spaced,
        ]
        .join("\n"),
    )
    .unwrap();
    assert_eq!(
        documents[0].text,
        "维生素B12缺乏。\nRice blast.\n维生素B12缺乏。"
    );
    assert_eq!(skips(&report), [(SkipReason::Unreadable, "a:10")]);
}
