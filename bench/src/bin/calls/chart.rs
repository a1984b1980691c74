//! The rates as a bar chart.

const SERVERS: [(&str, &str); 3] = [
    ("toolroute", "#1f6feb"),
    ("rmcp", "#8b949e"),
    ("FastMCP", "#8b949e"),
];
const LEFT: f64 = 100.0;
/// The length of a bar that equals direct REST.
const FULL: f64 = 480.0;

/// Each job's title, and each server's share of direct REST's rate.
pub fn svg(jobs: &[(&str, [f64; 3])]) -> String {
    let height = 50 + jobs.len() * 100;
    let mut lines = vec![
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="680" height="{height}" font-family="sans-serif" font-size="13" fill="#24292f">"##
        ),
        r##"<rect width="100%" height="100%" fill="#fff"/>"##.to_owned(),
        r#"<text x="12" y="24" font-size="15">Requests a second, as a share of direct REST</text>"#
            .to_owned(),
        format!(
            r##"<path d="M{0} 40V{1}" stroke="#8b949e" stroke-dasharray="3"/><text x="{0}" y="34" text-anchor="middle">REST</text>"##,
            LEFT + FULL,
            height - 10
        ),
    ];
    for (index, (title, shares)) in jobs.iter().enumerate() {
        let top = 56 + index * 100;
        lines.push(format!(
            r#"<text x="12" y="{top}" font-weight="bold">{title}</text>"#
        ));
        for (row, ((server, colour), share)) in SERVERS.iter().zip(shares).enumerate() {
            let (y, width) = (top + 8 + row * 22, (share * FULL).max(1.0));
            lines.push(format!(
                r#"<text x="24" y="{0}">{server}</text><rect x="{LEFT}" y="{y}" width="{width:.0}" height="17" fill="{colour}"/><text x="{1:.0}" y="{0}">{share:.2$}</text>"#,
                y + 13,
                LEFT + width + 6.0,
                if *share < 0.1 { 3 } else { 2 },
            ));
        }
    }
    lines.join("\n") + "\n</svg>\n"
}
