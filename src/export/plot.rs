//! A solver's convergence as an SVG picture: the SSD of each iteration, on a logarithmic scale.

use plotters::prelude::*;

use crate::{
    error::{Code, Result},
    text::segment::Language,
};

const INK: RGBColor = RGBColor(91, 103, 112);
const GRID: RGBColor = RGBColor(229, 232, 230);
const LINE: RGBColor = RGBColor(15, 110, 96);

pub fn convergence(ssd: &[f64], language: Language) -> Result<String> {
    // An SSD of zero has no logarithm, and ends the line.
    let points: Vec<(usize, f64)> =
        (1..).zip(ssd.iter().map(|ssd| ssd.log10())).filter(|point| point.1.is_finite()).collect();
    let exponents = || points.iter().map(|point| point.1);
    let low = exponents().reduce(f64::min).unwrap_or(0.0).floor();
    let high = exponents().reduce(f64::max).unwrap_or(0.0).ceil().max(low + 1.0);
    let (x_name, y_name) = match language {
        Language::En => ("Iteration", "Sum of squared differences"),
        Language::Zh => ("迭代次数", "差值平方和"),
    };
    let mut svg = String::new();
    let mut draw = || {
        let (area, text) = (SVGBackend::with_string(&mut svg, (520, 300)).into_drawing_area(), ("sans-serif", 16));
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .margin(14)
            .x_label_area_size(42)
            .y_label_area_size(66)
            .build_cartesian_2d(0..ssd.len().max(2), low..high)?;
        chart
            .configure_mesh()
            .max_light_lines(1)
            .light_line_style(TRANSPARENT)
            .bold_line_style(GRID)
            .axis_style(GRID)
            .label_style(text.into_font().color(&INK))
            .x_labels(8)
            .y_labels(((high - low) as usize + 1).min(8))
            .y_label_formatter(&|exponent| format!("1e{}", exponent.round() as i32))
            .x_desc(x_name)
            .y_desc(y_name)
            .draw()?;
        chart.draw_series(LineSeries::new(points.iter().copied(), LINE.filled().stroke_width(2)).point_size(2))?;
        area.present()
    };
    draw().map_err(|error| Code::Internal.because(format!("the plot cannot be drawn: {error}")))?;
    Ok(svg)
}
