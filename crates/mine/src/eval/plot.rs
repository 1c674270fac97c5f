//! Line plots as SVG: a solver's convergence, and precision against α.

use plotters::prelude::*;
use termsift_input::error::{Code, Result};
use termsift_language::language::Language;

use super::Evaluation;

const INK: RGBColor = RGBColor(91, 103, 112);
const GRID: RGBColor = RGBColor(229, 232, 230);
/// After the first, these are Okabe and Ito's, which colour-blind readers can tell apart.
const LINES: [RGBColor; 6] = [
    RGBColor(15, 110, 96),
    RGBColor(213, 94, 0),
    RGBColor(0, 114, 178),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];

type Line = (String, Vec<(f64, f64)>);

/// The SSD of each iteration of each named stage, on a logarithmic scale.
pub fn convergence(stages: &[(&str, &[f64])], language: Language) -> Result<String> {
    // An SSD of zero has no logarithm, and ends the line.
    let points = |ssd: &[f64]| {
        (1..)
            .map(f64::from)
            .zip(ssd.iter().map(|ssd| ssd.log10()))
            .filter(|point| point.1.is_finite())
            .collect()
    };
    let names = language
        .pack()
        .convergence_axes
        .unwrap_or(["Iteration", "Sum of squared differences"]);
    let lines: Vec<Line> = stages
        .iter()
        .map(|&(name, ssd)| (name.into(), points(ssd)))
        .collect();
    draw(
        names,
        &lines,
        [1.0, 1.0],
        |exponent| format!("1e{exponent}"),
        SeriesLabelPosition::UpperRight,
    )
}

/// Precision at each rank against α.
pub fn sweep(points: &[(f64, &Evaluation)]) -> Result<String> {
    let ranks = points
        .first()
        .map_or(&[][..], |(_, evaluation)| &evaluation.at);
    let line = |index: usize| {
        points
            .iter()
            .map(|(alpha, evaluation)| (*alpha, evaluation.at[index].precision))
            .collect()
    };
    let lines: Vec<Line> = ranks
        .iter()
        .enumerate()
        .map(|(index, at)| (format!("P@{}", at.n), line(index)))
        .collect();
    draw(
        ["α", "Precision"],
        &lines,
        [0.1, 0.05],
        |precision| format!("{precision:.2}"),
        SeriesLabelPosition::LowerLeft,
    )
}

/// Each axis starts and ends at a multiple of its `step`, and has no finer labels.
fn draw(
    [across, up]: [&str; 2],
    lines: &[Line],
    steps: [f64; 2],
    label: fn(f64) -> String,
    legend: SeriesLabelPosition,
) -> Result<String> {
    let [(width, x_labels), (height, y_labels)] = [0, 1].map(|axis| {
        let values = || {
            lines
                .iter()
                .flat_map(|(_, points)| points)
                .map(|point| [point.0, point.1][axis] / steps[axis])
        };
        let low = (values().reduce(f64::min).unwrap_or(0.0) + 1e-9).floor();
        let high = (values().reduce(f64::max).unwrap_or(0.0) - 1e-9)
            .ceil()
            .max(low + 1.0);
        (
            low * steps[axis]..high * steps[axis],
            ((high - low) as usize + 1).min(8),
        )
    });
    let mut svg = String::new();
    let draw = || {
        let area = SVGBackend::with_string(&mut svg, (520, 300)).into_drawing_area();
        let text = ("sans-serif", 16).into_font().color(&INK);
        area.fill(&WHITE)?;
        let mut builder = ChartBuilder::on(&area);
        let mut chart = builder
            .margin(14)
            .x_label_area_size(42)
            .y_label_area_size(66)
            .build_cartesian_2d(width, height)?;
        chart
            .configure_mesh()
            .max_light_lines(1)
            .light_line_style(TRANSPARENT)
            .bold_line_style(GRID)
            .axis_style(GRID)
            .label_style(text.clone())
            .x_labels(x_labels)
            .y_labels(y_labels)
            .x_label_formatter(&|value| ((value * 10.0).round() / 10.0).to_string())
            .y_label_formatter(&|value| label((value * 100.0).round() / 100.0 + 0.0))
            .x_desc(across)
            .y_desc(up)
            .draw()?;
        for ((name, points), colour) in lines.iter().zip(LINES.iter().cycle()) {
            let style = colour.filled().stroke_width(2);
            let series =
                chart.draw_series(
                    LineSeries::new(points.iter().copied(), style)
                        .point_size(if points.len() < 60 { 2 } else { 0 }),
                )?;
            series
                .label(name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], style));
        }
        if lines.len() > 1 {
            chart
                .configure_series_labels()
                .position(legend)
                .background_style(WHITE.mix(0.85))
                .label_font(text)
                .draw()?;
        }
        area.present()
    };
    draw().map_err(|error| Code::Internal.because(format!("the plot cannot be drawn: {error}")))?;
    Ok(svg)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_trace_can_be_plotted() {
        for ssd in [&[][..], &[0.0], &[1.0], &[0.5, 1e-300, 0.0]] {
            assert!(
                convergence(&[("queries", ssd), ("terms", ssd)], Language::En)
                    .unwrap()
                    .contains("Iteration")
            );
        }
    }
}
