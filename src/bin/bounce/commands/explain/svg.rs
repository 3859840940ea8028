//! A play as a picture: the hero's path, and under it the score from every start.

use std::fmt::Display;

use ellys_bounce::support::grouped;
use ellys_bounce::{Direction, Play, scores_facing};

use super::story::Story;
use crate::console::units::rate;

const WIDTH: f64 = 800.0;
const HEIGHT: f64 = 660.0;
/// The board's two ends.
const LEFT: f64 = 70.0;
const RIGHT: f64 = 750.0;
/// The top and bottom of each part.
const TILES: [f64; 2] = [112.0, 136.0];
const PATH: [f64; 2] = [152.0, 350.0];
const SCORES: [f64; 2] = [425.0, 610.0];

const INK: &str = "#1f2430";
const FAINT: &str = "#667085";
const RULE: &str = "#e4e7ec";
const ODD: &str = "#fdd9a0";
const FACING: [(Direction, &str, &str); 2] =
    [(Direction::Right, "#1769aa", "none"), (Direction::Left, "#d1600f", "6 4")];

/// Beyond this, tiles are too narrow to draw one by one.
const MOST_TILES_DRAWN: usize = 300;
const MOST_LEGS_DRAWN: usize = 45;

pub(super) fn draw(story: &Story) -> String {
    let mut canvas =
        Canvas { elements: Vec::new(), tile_width: (RIGHT - LEFT) / story.tiles.len() as f64 };
    canvas.text([LEFT, 32.0], "start", INK, 17, story.title());
    for (line, row) in story.plays().iter().zip(0..) {
        canvas.text([LEFT, 54.0 + 18.0 * f64::from(row)], "start", INK, 13, line);
    }
    canvas.tiles(&story.tiles);
    canvas.path(story);
    canvas.scores(story);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{HEIGHT}\" \
         viewBox=\"0 0 {WIDTH} {HEIGHT}\" font-family=\"Helvetica, Arial, sans-serif\" role=\"img\">\n\
         <title>{}</title>\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{}\n</svg>\n",
        escaped(story.title()),
        canvas.elements.join("\n")
    )
}

struct Canvas {
    elements: Vec<String>,
    tile_width: f64,
}

impl Canvas {
    fn centre(&self, position: usize) -> f64 {
        LEFT + (position as f64 + 0.5) * self.tile_width
    }

    fn tiles(&mut self, tiles: &[u32]) {
        let [top, bottom] = TILES;
        let width = self.tile_width;
        self.rectangle([LEFT, top], [RIGHT - LEFT, bottom - top], RULE);
        if tiles.len() > MOST_TILES_DRAWN {
            let label = format!("tiles 0 to {}", tiles.len() - 1);
            return self.text([LEFT.midpoint(RIGHT), bottom - 8.0], "middle", FAINT, 12, label);
        }
        let numbers_fit = tiles.iter().all(|tile| 7.5 * f64::from(tile.ilog10() + 2) <= width);
        let gap = (width / 8.0).min(2.0);
        for (position, tile) in tiles.iter().enumerate() {
            let x = self.centre(position);
            let fill = if tile % 2 == 1 { ODD } else { RULE };
            self.rectangle([x - width / 2.0, top], [width, bottom - top], fill);
            self.rectangle([x - width / 2.0, top], [gap, bottom - top], "white");
            if numbers_fit {
                self.text([x, bottom - 7.0], "middle", INK, 13, tile);
            }
        }
        self.text([RIGHT, top - 10.0], "end", FAINT, 12, "odd tiles are orange");
    }

    fn path(&mut self, story: &Story) {
        let (legs, stride) = story.sampled_legs(MOST_LEGS_DRAWN);
        let sampling = if stride > 1 {
            format!(" (one leg in every {})", grouped(stride))
        } else {
            String::new()
        };
        let heading = format!("The hero's path, downwards{sampling}");
        self.text([LEFT, TILES[0] - 10.0], "start", INK, 13, heading);
        let [top, bottom] = PATH;
        let count = story.legs.len();
        let rows = count + usize::from(story.legs[count - 1].bounces);
        let y = |row: usize| top + (bottom - top) * row as f64 / rows as f64;
        let bounces = legs.iter().filter(|(_, leg)| leg.bounces);
        let bounces: Vec<_> =
            bounces.map(|(index, leg)| ([self.centre(leg.to), y(index + 1)], leg)).collect();
        // The hero sets off from the back edge of its tile, and ends just off the board.
        let back = if story.play.direction == Direction::Left { 0.5 } else { -0.5 };
        let start = [self.centre(story.play.start) + back * self.tile_width.min(60.0), top];
        let (exit, anchor) =
            if story.exit() == Direction::Left { (LEFT, "start") } else { (RIGHT, "end") };

        let turns = bounces.iter().map(|(point, _)| *point);
        let points = [start].into_iter().chain(turns).chain([[exit, bottom]]);
        self.line(points, INK, if legs.len() > 20 { 1.0 } else { 2.0 }, "none");
        self.dot(start, 4.5, INK, "white");
        self.dot([exit, bottom], 4.5, INK, INK);
        let leaving = format!("leaves with {}", grouped(story.play.score));
        self.text([exit, bottom + 20.0], anchor, INK, 12, leaving);
        self.label(start, story.play.direction == Direction::Right, "start");
        // On a longer board, the labels would run into each other.
        if count <= 12 {
            for (point, leg) in &bounces {
                self.dot(*point, 4.0, INK, ODD);
                self.label(*point, leg.direction == Direction::Left, grouped(leg.score));
            }
        }
    }

    fn scores(&mut self, story: &Story) {
        let [top, bottom] = SCORES;
        let count = story.tiles.len();
        self.text([LEFT, top - 24.0], "start", INK, 13, "The score from every start");
        let step = round_step(story.best.score.div_ceil(4));
        let steps = story.best.score.div_ceil(step);
        let y = |score: u128| bottom - (bottom - top) * score as f64 / (steps * step) as f64;
        for score in (0..=steps).map(|index| index * step) {
            self.line([[LEFT, y(score)], [RIGHT, y(score)]], RULE, 1.0, "none");
            self.text([LEFT - 8.0, y(score) + 4.0], "end", FAINT, 11, axis_label(score));
        }
        for position in (0..count).step_by(round_step(count.div_ceil(10) as u128) as usize) {
            self.text([self.centre(position), bottom + 17.0], "middle", FAINT, 11, position);
        }
        self.text([LEFT.midpoint(RIGHT), bottom + 36.0], "middle", FAINT, 12, "starting tile");

        for ((direction, colour, dashes), legend) in
            FACING.into_iter().zip([RIGHT - 230.0, RIGHT - 100.0])
        {
            // Where starts outnumber pixels, each pixel shows its best.
            let scores: Vec<_> =
                scores_facing(direction, &story.tiles).into_iter().flatten().zip(0..).collect();
            let peaks = scores
                .chunks(count.div_ceil((RIGHT - LEFT) as usize))
                .filter_map(|pixel| pixel.iter().max());
            let points: Vec<_> =
                peaks.map(|&(score, start)| [self.centre(start), y(score)]).collect();
            self.line(points.iter().copied(), colour, 2.0, dashes);
            if count <= 40 {
                for &point in &points {
                    self.dot(point, 3.0, colour, colour);
                }
            }
            self.line([[legend, top - 28.0], [legend + 26.0, top - 28.0]], colour, 2.0, dashes);
            let facing = format!("facing {direction}");
            self.text([legend + 32.0, top - 24.0], "start", FAINT, 12, facing);
        }
        let chosen = (story.play != story.best).then_some((story.play, "this play", 22.0));
        for (Play { score, start, .. }, name, offset) in
            chosen.into_iter().chain([(story.best, "best", -11.0)])
        {
            self.dot([self.centre(start), y(score)], 7.0, INK, "none");
            self.text([self.centre(start), y(score) + offset], "middle", INK, 12, name);
        }
    }

    /// Text beside a point, on the side asked for if there is room.
    fn label(&mut self, [x, y]: [f64; 2], prefers_left: bool, text: impl Display) {
        let room = 7.0 * text.to_string().len() as f64 + 12.0;
        let is_left = if prefers_left { x > room } else { x + room > WIDTH };
        let (offset, anchor) = if is_left { (-10.0, "end") } else { (10.0, "start") };
        self.text([x + offset, y + 4.0], anchor, FAINT, 12, text);
    }

    fn text(
        &mut self,
        [x, y]: [f64; 2],
        anchor: &str,
        colour: &str,
        size: u32,
        text: impl Display,
    ) {
        self.elements.push(format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" fill="{colour}" font-size="{size}">{}</text>"#, escaped(text)));
    }

    fn line(
        &mut self,
        points: impl IntoIterator<Item = [f64; 2]>,
        colour: &str,
        width: f64,
        dashes: &str,
    ) {
        let points: Vec<_> = points.into_iter().map(|[x, y]| format!("{x:.1},{y:.1}")).collect();
        self.elements.push(format!(r#"<polyline points="{}" fill="none" stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes}" stroke-linejoin="round"/>"#, points.join(" ")));
    }

    fn dot(&mut self, [x, y]: [f64; 2], radius: f64, edge: &str, fill: &str) {
        self.elements.push(format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" fill="{fill}" stroke="{edge}" stroke-width="1.5"/>"#));
    }

    fn rectangle(&mut self, [x, y]: [f64; 2], [width, height]: [f64; 2], fill: &str) {
        self.elements.push(format!(
            r#"<rect x="{x:.2}" y="{y}" width="{width:.2}" height="{height}" fill="{fill}"/>"#
        ));
    }
}

/// The first of 1, 2, 5, 10, 20 and so on that is at least `least`.
fn round_step(least: u128) -> u128 {
    let power = 10u128.pow(least.ilog10());
    [1, 2, 5].into_iter().find(|digit| digit * power >= least).unwrap_or(10) * power
}

fn axis_label(score: u128) -> String {
    match score {
        ..10_000 => score.to_string(),
        10_000..1_000_000_000_000_000 => rate(score as f64),
        _ => format!("{:.1e}", score as f64),
    }
}

/// Control characters, which XML forbids, are already escaped in a story's text.
fn escaped(text: impl Display) -> String {
    text.to_string().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
