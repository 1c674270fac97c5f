use jieba_rs::Jieba;
use termsift_input::{limits::Limits, stream::Input};
use termsift_terms::term::Term;

use super::{
    Format, Terms,
    decision::{self, Decision, Proposal, Verdict},
    import, listing,
};

fn decided(term: &str, status: Verdict, variants: &[&str]) -> Decision {
    Decision {
        term: term.into(),
        status,
        variants: variants.iter().map(|&v| v.into()).collect(),
        note: String::new(),
    }
}

fn accepted(terms: &[&str]) -> Vec<Decision> {
    terms
        .iter()
        .map(|term| decided(term, Verdict::Accepted, &[]))
        .collect()
}

fn exported(decisions: &[Decision], format: Format) -> (String, usize) {
    let exported = Terms::Decided(decisions.into())
        .export(format, "pests")
        .unwrap();
    (
        String::from_utf8(exported.bytes).unwrap(),
        exported.left_out,
    )
}

fn imported(
    file: impl AsRef<[u8]>,
    status: impl Into<Option<Verdict>>,
) -> termsift_input::error::Result<Vec<Decision>> {
    let proposals = import::read(
        Input::new("sheet", file.as_ref()),
        status,
        None,
        &Limits::DEFAULT,
    )?;
    Ok(proposals
        .into_iter()
        .map(|proposal| proposal.over(None))
        .collect())
}

#[test]
fn jieba_cuts_every_exported_word_whole() {
    let words = [
        "的是了",
        "的是",
        "双条杉天牛",
        "杉天牛",
        "中国",
        "今天天气",
        "糖类抗原19-9",
        "C++",
        "不是的",
    ];
    let unmatchable = ["rice blast", "ω-3脂肪酸", "2,4-滴丁酯", "盐酸地尔硫䓬"];
    let (dictionary, left_out) = exported(
        &accepted(&[&words[..], &unmatchable].concat()),
        Format::Jieba,
    );
    assert_eq!(
        (dictionary.lines().count(), left_out),
        (words.len(), unmatchable.len())
    );
    let mut jieba = Jieba::new();
    let built_in = jieba.suggest_freq("中国") - 1;
    jieba.load_dict(&mut dictionary.as_bytes()).unwrap();
    for word in words {
        assert_eq!(
            [jieba.cut(word, false).len(), jieba.cut(word, true).len()],
            [1, 1],
            "{word}"
        );
    }
    assert!(jieba.suggest_freq("中国") >= built_in);
}

#[test]
fn dictionaries_list_each_written_form_once() {
    let decisions = [
        decided(
            "维生素B12",
            Verdict::Accepted,
            &["维生素Ｂ１２", "vitamin B12"],
        ),
        accepted(&["vitamin B12"]).remove(0),
    ];
    assert_eq!(exported(&decisions, Format::Ik), ("维生素b12\n".into(), 1));
    assert_eq!(
        exported(&decisions, Format::Hanlp),
        ("维生素B12 nz 1\n维生素Ｂ１２ nz 1\n".into(), 1)
    );
}

#[test]
fn synonyms_hold_only_variants_and_escape_their_syntax() {
    let decisions = [
        decided("#2,4-D", Verdict::Accepted, &[r"a=>b\"]),
        accepted(&["alone"]).remove(0),
    ];
    assert_eq!(
        exported(&decisions, Format::Synonyms).0,
        concat!(r"\#2\,4-D, a\=\>b\\", "\n")
    );
}

#[test]
fn a_csv_sheet_guards_formulas_and_reads_back_as_it_was() {
    let mut decisions = accepted(&["=1+1", "'=x", "'tis", "2,4-\"滴\""]);
    decisions.push(Decision {
        note: "@home; -5".into(),
        ..decided("的", Verdict::Rejected, &["+a", "b|c"])
    });
    let (sheet, _) = exported(&decisions, Format::Csv);
    assert!(
        sheet.starts_with("\u{feff}term,status,variants,note\r\n'=1+1,accepted,,\r\n"),
        "{sheet}"
    );
    assert_eq!(imported(sheet, Verdict::Accepted).unwrap(), decisions);
}

#[test]
fn blank_statuses_are_passed_over_unless_all_are_blank() {
    assert_eq!(
        imported("Term;Status\na;\nb;Accepted", Verdict::Rejected).unwrap(),
        accepted(&["b"])
    );
    assert_eq!(
        imported("term,status\na,\nb,", Verdict::Accepted).unwrap(),
        accepted(&["a", "b"])
    );
    assert_eq!(
        imported("term\n2,4-D\t0.5", Verdict::Accepted).unwrap(),
        accepted(&["term", "2,4-D"])
    );
    assert!(
        imported("term,status\na,maybe", Verdict::Accepted)
            .unwrap_err()
            .detail
            .contains("\"a\"")
    );
}

#[test]
fn a_decision_keeps_the_note_and_forms_that_it_does_not_name() {
    let earlier = Decision {
        note: "checked".into(),
        ..decided("T cell", Verdict::Accepted, &["T cells"])
    };
    let proposal = Proposal {
        term: "t cell".into(),
        status: Verdict::Rejected,
        variants: None,
        note: None,
    };
    let later = proposal.over(Some(&earlier));
    assert_eq!(
        (later.variants, later.note),
        (vec!["T cell".into(), "T cells".into()], earlier.note)
    );
}

#[test]
fn blank_and_overlong_terms_are_refused() {
    for term in ["", "\0", "\u{200B}", &"长".repeat(201), &"ﷺ".repeat(100)] {
        let proposal = Proposal {
            term: term.into(),
            status: Verdict::Accepted,
            variants: None,
            note: None,
        };
        assert!(decision::check(vec![proposal]).is_err(), "{term:?}");
    }
}

#[test]
fn review_puts_accepted_terms_first_and_drops_rejected_ones_by_any_form() {
    let term = |(term, rank): (&str, u32)| Term {
        rank,
        term: term.into(),
        variants: vec![format!("{term}s")],
        ..Term::default()
    };
    let terms = ["cell", "gene", "page", "Locus"]
        .into_iter()
        .zip(1..)
        .map(term)
        .collect();
    let decisions = [
        decided("pages", Verdict::Rejected, &["locus"]),
        decided("LOCUS", Verdict::Accepted, &["loci"]),
    ];
    let listed = listing::review(terms, &decisions, 10);
    assert_eq!(
        listed
            .iter()
            .map(|listed| listed.term.rank)
            .collect::<Vec<_>>(),
        [1, 2, 3]
    );
    assert_eq!(
        (listed[0].mined_rank, listed[0].status),
        (Some(4), Some(Verdict::Accepted))
    );
    assert_eq!(listed[0].term.variants, ["Locuss", "LOCUS", "loci"]);
    assert!(listed.iter().all(|listed| listed.term.term != "page"));
}

#[test]
fn a_sheet_with_tabs_keeps_its_statuses() {
    let sheet = imported(
        "rank\tterm\tstatus\r\n1\ta\trejected\r\n2\tb\t\r\n",
        Verdict::Accepted,
    )
    .unwrap();
    assert_eq!(sheet, [decided("a", Verdict::Rejected, &[])]);
    assert_eq!(
        imported("term\t0.9\nrate\t0.5", Verdict::Accepted).unwrap(),
        accepted(&["term", "rate"])
    );
}

#[test]
fn a_tab_or_a_repeated_line_in_a_note_costs_no_row() {
    let sheet = "term,note,status\na,\"x\ty\",accepted\nb,\"x\nask\",rejected\nc,\"y\nask\",rejected\nd,,accepted";
    let read: Vec<_> = imported(sheet, Verdict::Accepted)
        .unwrap()
        .into_iter()
        .map(|row| row.status)
        .collect();
    assert_eq!(
        read,
        [
            Verdict::Accepted,
            Verdict::Rejected,
            Verdict::Rejected,
            Verdict::Accepted
        ]
    );
}

fn file(decisions: &[Decision], format: Format) -> Vec<u8> {
    Terms::Decided(decisions.into())
        .export(format, "pests")
        .unwrap()
        .bytes
}

#[test]
fn a_workbook_reads_back_as_it_was_unless_it_is_damaged_or_too_large() {
    let mut decisions = accepted(&["=1+1", "'=x", "007"]);
    decisions.push(Decision {
        note: "ask".into(),
        ..decided("的", Verdict::Rejected, &["地", "得"])
    });
    let workbook = file(&decisions, Format::Xlsx);
    assert_eq!(imported(&workbook, None).unwrap(), decisions);
    assert!(
        imported(&workbook[..workbook.len() / 2], None)
            .unwrap_err()
            .detail
            .contains("no readable XLSX")
    );
    let limits = Limits {
        max_list: bytesize::ByteSize(workbook.len() as u64),
        ..Limits::DEFAULT
    };
    let refusal =
        import::read(Input::new("sheet", &workbook[..]), None, None, &limits).unwrap_err();
    assert!(refusal.detail.contains("--max-list"));
}

#[test]
fn a_sheet_that_nobody_filled_in_decides_nothing_unless_a_status_is_asked_for() {
    for format in [Format::Csv, Format::Xlsx] {
        let sheet = file(&[decided("a", Verdict::Unreviewed, &[])], format);
        assert!(
            imported(&sheet, None)
                .unwrap_err()
                .detail
                .contains("no row has a status")
        );
        assert_eq!(
            imported(&sheet, Verdict::Accepted).unwrap(),
            accepted(&["a"])
        );
    }
    assert_eq!(imported("term,note\na,", None).unwrap(), accepted(&["a"]));
}

#[test]
fn no_export_is_imported_as_terms_that_it_does_not_hold() {
    let decisions = [
        decided("稻飞虱", Verdict::Accepted, &["飞虱"]),
        decided("bt", Verdict::Accepted, &["btk"]),
    ];
    for (format, cause) in [
        (Format::Tbx, "XML"),
        (Format::Json, "JSON"),
        (Format::Skos, "Turtle"),
        (Format::Synonyms, "synonyms"),
    ] {
        assert!(
            imported(file(&decisions, format), None)
                .unwrap_err()
                .detail
                .contains(cause),
            "{cause}"
        );
    }
    for format in [Format::Jieba, Format::Hanlp, Format::Ik] {
        assert_eq!(
            imported(file(&decisions, format), None).unwrap(),
            accepted(&["稻飞虱", "飞虱", "bt", "btk"])
        );
    }
    assert!(
        imported("{\"term\": \"a\"}\n{\"term\": \"b\"}", None)
            .unwrap_err()
            .detail
            .contains("JSON")
    );
    for list in [
        ["[6]-gingerol", "[1]"],
        ["<b>", "<i>"],
        ["2,4-D", "1,3-DCP"],
        ["Windows 10 pro", "Mate 60 pro"],
    ] {
        assert_eq!(imported(list.join("\n"), None).unwrap(), accepted(&list));
    }
}

#[test]
fn ik_gets_words_as_it_reads_text_and_none_that_it_cannot_match() {
    let words = accepted(&[
        "ＢＴ乳剂",
        "Bt乳剂",
        "𩽾𩾌鱼",
        "rice blast",
        "2,4-滴丁酯",
        "β受体",
        "Ｃ＋＋",
    ]);
    assert_eq!(exported(&words, Format::Ik), ("bt乳剂\n𩽾𩾌鱼\n".into(), 4));
}

#[test]
fn forms_that_differ_only_in_case_are_no_synonyms() {
    let decisions = [
        decided("rotor", Verdict::Accepted, &["ROTOR", "rotors", "Rotors"]),
        decided("hub", Verdict::Accepted, &["Hub"]),
    ];
    assert_eq!(exported(&decisions, Format::Synonyms).0, "rotor, rotors\n");
    assert_eq!(
        exported(&decisions, Format::Tbx)
            .0
            .matches("<term>")
            .count(),
        3
    );
    assert_eq!(
        exported(&decisions, Format::Skos)
            .0
            .matches("altLabel")
            .count(),
        1
    );
}

#[test]
fn tbx_gives_a_status_only_to_decided_terms() {
    let tbx = |status| exported(&[decided("rotor", status, &["rotors"])], Format::Tbx).0;
    assert!(
        tbx(Verdict::Accepted).contains("preferredTerm")
            && tbx(Verdict::Accepted).contains("admittedTerm")
    );
    assert!(!tbx(Verdict::Unreviewed).contains("administrativeStatus"));
}

#[test]
fn a_title_above_a_sheets_headings_changes_nothing() {
    let rows = [
        ["Pests, March", ""],
        ["", ""],
        ["Term", "Status"],
        ["rice", "Accepted."],
        ["the", "ｒｅｊｅｃｔｅｄ"],
    ];
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook
        .add_worksheet()
        .write_row_matrix(0, 0, rows)
        .unwrap();
    let texts =
        ["\t", ";"].map(|separator| rows.map(|row| row.join(separator)).join("\n").into_bytes());
    for file in texts
        .into_iter()
        .chain([workbook.save_to_buffer().unwrap()])
    {
        let expected = [
            decided("rice", Verdict::Accepted, &[]),
            decided("the", Verdict::Rejected, &[]),
        ];
        assert_eq!(imported(file, Verdict::Accepted).unwrap(), expected);
    }
}
