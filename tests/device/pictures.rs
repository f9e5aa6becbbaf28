//! Compares every screen with its PNG. `ANDON_REDRAW=1 cargo test device::pictures` redraws them; look before you commit.

use super::{
    desk::Picture,
    screens::{self, Screen},
};
use andon::device::board::Kind;
use std::{fs, io::Cursor, path::Path};

/// The screens that the manual shows, in landscape.
const IN_THE_MANUAL: [(&str, &str); 5] = [
    ("five", "tab5-grid"),
    ("busy-day", "tab5-many"),
    ("detail", "tab5-detail"),
    ("usage", "tab5-usage"),
    ("saver", "tab5-saver"),
];

fn screens(kind: Kind) -> impl Iterator<Item = Screen> {
    screens::all().into_iter().filter(move |screen| screen.kind == kind)
}

#[test]
fn the_cube_looks_as_it_should() {
    let pictures: Vec<(&str, Picture)> =
        screens(Kind::Atoms3r).map(|screen| (screen.name, screen.show(false).panel())).collect();
    check("tests/snapshots/cube.png", &sheet(pictures.iter().map(|(_, picture)| picture).collect(), 7));
    let states = ["tool", "subagents", "named", "question", "error", "paused", "compacting", "idle"];
    let named = states.map(|name| &pictures.iter().find(|picture| picture.0 == name).unwrap().1);
    check("docs/pictures/cube.png", &sheet(named.into(), states.len()));
}

#[test]
fn the_tab5_looks_as_it_should_in_landscape() {
    check_tab5(false);
}

#[test]
fn the_tab5_looks_as_it_should_in_portrait() {
    check_tab5(true);
}

/// A picture that the manual shows is kept there, and nowhere else.
fn check_tab5(portrait: bool) {
    for screen in screens(Kind::Tab5) {
        let path = match IN_THE_MANUAL.iter().find(|shown| shown.0 == screen.name && !portrait) {
            Some((_, name)) => format!("docs/pictures/{name}.png"),
            None => format!("tests/snapshots/tab5-{}{}.png", screen.name, if portrait { "-portrait" } else { "" }),
        };
        check(&path, &screen.show(portrait).panel());
    }
}

/// Small pictures side by side on black.
fn sheet(pictures: Vec<&Picture>, columns: usize) -> Picture {
    const MARGIN: usize = 16;
    let pitch = pictures[0].width + MARGIN;
    let (width, height) = (columns * pitch + MARGIN, pictures.len().div_ceil(columns) * pitch + MARGIN);
    let mut rgb = vec![0; width * height * 3];
    for (index, picture) in pictures.iter().enumerate() {
        let (left, top) = (MARGIN + index % columns * pitch, MARGIN + index / columns * pitch);
        for (y, row) in picture.rgb.chunks(picture.width * 3).enumerate() {
            rgb[((top + y) * width + left) * 3..][..row.len()].copy_from_slice(row);
        }
    }
    Picture { width, height, rgb }
}

fn check(name: &str, picture: &Picture) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
    if read(&path).as_ref() == Some(picture) {
        return;
    }
    if std::env::var_os("ANDON_REDRAW").is_some() {
        return write(&path, picture);
    }
    let drawn = Path::new(env!("CARGO_TARGET_TMPDIR")).join(path.file_name().unwrap());
    write(&drawn, picture);
    panic!("{name} differs from {}; if that is right, run again with ANDON_REDRAW=1", drawn.display());
}

fn read(path: &Path) -> Option<Picture> {
    let mut reader = png::Decoder::new(Cursor::new(fs::read(path).ok()?)).read_info().ok()?;
    let mut rgb = vec![0; reader.output_buffer_size()?];
    let info = reader.next_frame(&mut rgb).ok()?;
    Some(Picture { width: info.width as usize, height: info.height as usize, rgb })
}

fn write(path: &Path, picture: &Picture) {
    let mut encoder = png::Encoder::new(fs::File::create(path).unwrap(), picture.width as u32, picture.height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_filter(png::Filter::NoFilter);
    encoder.write_header().unwrap().write_image_data(&picture.rgb).unwrap();
}
