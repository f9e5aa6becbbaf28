//! Sends a picture of one moment, a few rows at a time, while the screen itself carries on.
//!
//! The rows are painted again from the scene, by the code that painted the panel, so no copy of the frame is needed.

use super::{
    draw::{Canvas, Colour, Rect, Tools},
    protocol::Reply,
    scene::Scene,
};
use alloc::{vec, vec::Vec};

/// Divides every screen's height, and makes 40 KB on the Tab5.
const STRIP_ROWS: i32 = 16;

pub struct Screenshot {
    scene: Scene,
    strip: Vec<u16>,
    /// -1 is the header, and the screen's height is the end.
    next_row: i32,
}

impl Screenshot {
    pub fn new(scene: Scene) -> Self {
        Self { strip: vec![0; (scene.screen.bounds().width * STRIP_ROWS) as usize], scene, next_row: -1 }
    }

    /// The last line is [`Reply::End`].
    pub fn next_line(&mut self, tools: &mut Tools) -> Reply {
        let (screen, y) = (self.scene.screen, self.next_row);
        let Rect { width, height, .. } = screen.bounds();
        self.next_row += 1;
        if y < 0 {
            return Reply::Screenshot { width: width as u16, height: height as u16 };
        } else if y >= height {
            return Reply::End;
        }
        let strip = Rect::new(0, y - y % STRIP_ROWS, width, STRIP_ROWS);
        if y == strip.y {
            self.scene.paint(&mut Canvas::new(&mut self.strip, strip, screen, tools), strip);
        }
        let window = screen.to_panel(strip);
        let index = |x: i32| {
            let (column, row) = screen.pixel_to_panel((x, y));
            (row - window.y) * window.width + column - window.x
        };
        let (first, step) = (index(0), index(1) - index(0));
        let mut rgb = Vec::with_capacity(width as usize * 3);
        for x in 0..width {
            let Colour(red, green, blue) = Colour::from_rgb565(self.strip[(first + x * step) as usize]);
            rgb.extend_from_slice(&[red, green, blue]);
        }
        Reply::Row { index: y as u16, rgb }
    }
}
