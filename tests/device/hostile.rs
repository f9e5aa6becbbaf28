//! Nothing on the wire may panic a board, wedge it or make it grow without bound.

use super::desk::Desk;
use crate::seeded;
use andon::device::board::Kind;
use proptest::{collection::vec, prelude::*, sample::select};

/// Lines with the right words and keys, and the most awkward values.
pub fn line() -> impl Strategy<Value = String> {
    let words = "session a,session b,session_end a,session_clear,event E\tsession_id=a,usage x\tlimit=W|50|9\twindows=604800,\
                 usage y,overall error,overall processing,paused,sessions ,more ,ping,view usage,view saver,view detail a,calibrate ,\
                 story a,jobs ,overall idle\thead=error";
    let keys = "label state subagents for work needs lost detail host dialog summary limit windows split now plan extra history project age \
                name prompt task number tag context place snoozed unseen remark left since delay";
    let atoms = "|,|,|,|,0,1,-1,604800,4294967295,9223372036854775807,253402300799,1e38,nan,0.001,999,a:,on,error,processing,\
                 語,\u{301},\u{202e}, ,WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW";
    let of = |list: &'static str, separator: char| select(list.split(separator).collect::<Vec<_>>());
    let parts = vec(of(atoms, ','), 0..5).prop_flat_map(|atoms| select(vec![atoms.concat(), atoms.join("|")]));
    let field = (of(keys, ' '), parts).prop_map(|(key, value)| format!("\t{key}={value}"));
    (of(words, ','), vec(field, 0..7)).prop_map(|(word, fields)| word.to_owned() + &fields.concat())
}

fn survives(mut desk: Desk, steps: Vec<(String, Vec<u8>, u32)>) {
    for (line, garbage, millis) in steps {
        desk.send(&line).feed(&garbage).send("").jump_ms(u64::from(millis) >> (millis % 32));
    }
    desk.send("session_clear\nidle\nquestion").expect("state=question");
}

proptest! {
    #![proptest_config(seeded::cases(150))]

    #[test]
    fn no_input_panics_or_wedges_a_board(steps in vec((line(), vec(any::<u8>(), 0..40), any::<u32>()), 1..30)) {
        survives(Desk::new(Kind::Tab5), steps.clone());
        survives(Desk::new(Kind::Atoms3r), steps);
    }
}

proptest! {
    #![proptest_config(seeded::cases(8))]

    #[test]
    fn nor_while_it_paints(steps in vec((line(), Just(Vec::new()), any::<u32>()), 12)) {
        survives(Desk::drawing(Kind::Tab5), steps.clone());
        survives(Desk::drawing(Kind::Atoms3r), steps);
    }
}

#[test]
fn extreme_usage_is_painted() {
    let mut tab5 = Desk::drawing(Kind::Tab5);
    let zigzag = "999,0,".repeat(150);
    for fields in [
        format!(
            "limit=W|1e30|570000\tnow=253402300799|86400\thistory=253402266000|60|{zigzag}\tsplit=a:0|b:0\tproject=p|0"
        ),
        format!("limit=W|0|0\tnow=0|-86400\thistory=0|4294967295|{zigzag}"),
        "limit=W|100|4294967295\thistory=5|1|".into(),
        "limit=W|100|1".into(),
    ] {
        let frames = tab5.board().frames;
        tab5.send(&format!("usage x\twindows=604800\t{fields}\nview usage")).expect("view=usage");
        assert!(tab5.board().frames > frames);
    }
}

#[test]
fn a_flood_of_sessions_and_events_fills_a_fixed_number_of_tiles() {
    let mut tab5 = Desk::new(Kind::Tab5);
    let flood: String =
        (0..2000).map(|index| format!("session s{index}\tstate=error\nevent E\tsession_id=e{index}\n")).collect();
    tab5.send(&flood).feed(&vec![b'x'; 1 << 20]).send("").expect("tiles=12 more=20");
}
