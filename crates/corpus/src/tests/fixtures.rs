//! Small files of each type.

pub use termsift_input::testing::{gzip, zip};

pub const CONLLU: &str = "# newdoc id = first\n# text = Weevils don't fly.\n\
    1\tWeevils\tweevil\tNOUN\tNNS\t_\t4\tnsubj\t_\t_\n\
    2-3\tdon't\t_\t_\t_\t_\t_\t_\t_\t_\n\
    2\tdo\tdo\tAUX\tVBP\t_\t4\taux\t_\t_\n\
    3\tn't\tnot\tPART\tRB\t_\t4\tadvmod\t_\t_\n\
    4\tfly\tfly\tVERB\tVB\t_\t0\troot\t_\tSpaceAfter=No\n\
    4.1\tfar\tfar\tADV\tRB\t_\t_\t_\t4:advmod\t_\n\
    5\t.\t.\tPUNCT\t.\t_\t4\tpunct\t_\t_\n\n\
    # newdoc id = second\n\
    1-2\tdu\t_\t_\t_\t_\t_\t_\t_\t_\n\
    1\tde\tde\tADP\t_\t_\t3\tcase\t_\t_\n\
    2\tle\tle\tDET\t_\t_\t3\tdet\t_\t_\n\
    3\triz\triz\tNOUN\t_\t_\t0\troot\t_\t_\n";

pub const ARTICLE: &str = r#"<!DOCTYPE html><html><head><title>稻飞虱的防治_植保频道_农技网</title>
    <script>var menu = "<p>脚本，不是正文。</p>";</script></head><body>
    <div><a href="/">首页</a> | <a href="/pests">病虫害</a></div>
    <div class="wrap has-sidebar"><div><h1>稻飞虱的防治</h1><div class="info">2024-05-01 来源：本站</div>
    <div><p>稻飞虱以刺吸式口器吸食<a href="/rice">水稻</a>汁液，严重时造成
    成片倒伏，俗称冒穿。<p>在若虫盛期，每亩用<b>吡蚜酮</b>二十克，兑水喷雾，施药时田间应保持浅水层。
    <p style="display: none">隐藏的推广，不该出现。</p><div class="share-bar">喜欢这篇文章，就告诉朋友吧。</div>
    <p>免责声明：本文仅供参考。</p></div>
    <h3>相关文章</h3><div><p>小麦赤霉病今年偏重发生，各地要抓紧防控。</p></div></div>
    <ul><li><a href="/1">玉米螟怎么治</a><li><a href="/2">蚜虫用什么药</a></ul></div>
    <footer>农技网，为农民服务二十年。</footer></body></html>"#;

pub const DOCX_BODY: &str = r#"<w:p><w:pPr><w:tabs><w:tab w:val="left"/></w:tabs></w:pPr>
    <w:r><w:t>双条杉</w:t></w:r><w:del><w:r><w:delText>旧</w:delText></w:r></w:del><w:ins><w:r><w:t>天牛</w:t></w:r></w:ins>
    <w:r><w:instrText>PAGEREF x</w:instrText></w:r></w:p>
    <w:tbl><w:tr><w:tc><w:p><w:r><w:t xml:space="preserve">R&amp;D &#x3c9;</w:t><w:noBreakHyphen/><w:t>3</w:t></w:r></w:p></w:tc>
    <w:tc><w:p><w:r><w:t>侧柏</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"#;

pub fn docx(body: &str) -> Vec<u8> {
    let xml = format!(
        r#"<?xml version="1.0"?><w:document xmlns:w="urn:w"><w:body>{body}</w:body></w:document>"#
    );
    zip(&[
        ("[Content_Types].xml", b"<Types/>"),
        ("word/document.xml", xml.as_bytes()),
    ])
}

pub fn warc_record(record_type: &str, url: &str, block: &[u8]) -> Vec<u8> {
    let length = block.len();
    let head = format!(
        "WARC/1.1\r\nWARC-Type: {record_type}\r\nWARC-Target-URI: <{url}>\r\nContent-Length: {length}\r\n\r\n"
    );
    [head.as_bytes(), block, b"\r\n\r\n"].concat()
}

/// A request, a chunked and gzipped article, a 404 and a plain-text page.
pub fn warc() -> Vec<u8> {
    let mut article =
        b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n".to_vec();
    for chunk in gzip(ARTICLE.as_bytes()).chunks(100).chain([&[][..]]) {
        article.extend([format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat());
    }
    let plain =
        b"HTTP/2 200\r\ncontent-type: text/plain\r\ntransfer-encoding: chunked\r\n\r\nRice blast.";
    [
        warc_record(
            "request",
            "http://farm.example/a",
            b"GET /a HTTP/1.1\r\n\r\n",
        ),
        warc_record("response", "http://farm.example/a", &article),
        warc_record(
            "response",
            "http://farm.example/b",
            b"HTTP/1.1 404 Not Found\r\n\r\nGone.",
        ),
        warc_record("response", "http://farm.example/c", plain),
    ]
    .concat()
}

/// A PDF with these lines on each page. A page without lines holds an image.
pub fn pdf(pages: &[&[&str]]) -> Vec<u8> {
    let kids: Vec<String> = (0..pages.len())
        .map(|page| format!("{} 0 R", 6 + 2 * page))
        .collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Kids [{}] /Count {} >>", kids.join(" "), pages.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>".to_owned(),
        "<< /Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-H /DescendantFonts [<< /Type /Font \
         /Subtype /CIDFontType0 /BaseFont /STSong-Light /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >> >>] >>"
            .to_owned(),
        "<< /Subtype /Image /Width 1 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8 /Length 1 >>\nstream\nx\nendstream"
            .to_owned(),
    ];
    let show = |line: &&str| match line.is_ascii() {
        true => format!("/F1 10 Tf ({line}) Tj T* "),
        false => {
            format!(
                "/F2 10 Tf <{}> Tj T* ",
                line.encode_utf16()
                    .map(|unit| format!("{unit:04X}"))
                    .collect::<String>()
            )
        }
    };
    for lines in pages {
        let text: String = lines.iter().map(show).collect();
        let content = if text.is_empty() {
            "/I Do".to_owned()
        } else {
            format!("BT 14 TL 72 700 Td {text}ET")
        };
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents {} 0 R \
             /Resources << /Font << /F1 3 0 R /F2 4 0 R >> /XObject << /I 5 0 R >> >> >>",
            objects.len() + 2
        ));
        objects.push(format!(
            "<< /Length {} >>\nstream\n{content}\nendstream",
            content.len()
        ));
    }
    let size = objects.len() + 1;
    let mut file = "%PDF-1.4\n".to_owned();
    let mut table = format!("xref\n0 {size}\n0000000000 65535 f \n");
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!(
        "{file}{table}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n",
        file.len()
    )
    .into_bytes()
}
