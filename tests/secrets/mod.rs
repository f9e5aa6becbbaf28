//! What is masked and what stays readable. The cases are in the two lists beside this file.

use crate::seeded;
use andon::{
    agents::claude,
    model::{
        detail::READ_BYTES,
        event::Event,
        secrets::{INSPECTED_BYTES, display, display_field, mask},
    },
};
use proptest::{prelude::*, sample::select, strategy::ValueTree, test_runner::TestRunner};

const PLAIN_WORD: &str = "marzipan";
const OTHER_SECRETS: [&str; 4] = ["hunter2", "Tr0ub4dor!3", "20481632", "q7Zk2Xv9Lm4Rw8Jt5Bn3"];

fn lines(list: &str) -> Vec<String> {
    list.lines()
        .filter(|line| !line.is_empty() && !line.starts_with("# "))
        .map(|line| line.replace('⏎', "\n"))
        .collect()
}

fn forms() -> Vec<String> {
    lines(include_str!("masked.txt"))
}

fn harmless() -> Vec<String> {
    lines(include_str!("readable.txt"))
}

/// Whether any five characters in a row of `secret` show.
fn leaks(shown: &str, secret: &str) -> bool {
    (0..=secret.len() - 5).any(|start| shown.contains(&secret[start..start + 5]))
}

#[test]
fn a_secret_is_masked_in_every_everyday_form_and_masking_again_changes_nothing() {
    let mut faults = Vec::new();
    for form in forms() {
        assert!(form.contains(['§', '¤']), "{form}");
        for secret in OTHER_SECRETS.into_iter().chain(form.contains('§').then_some(PLAIN_WORD)) {
            let shown = mask(&form.replace(['§', '¤'], secret));
            if leaks(&shown, secret) || mask(&shown) != shown {
                faults.push(format!("{shown:?}, then {:?}", mask(&shown)));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn harmless_text_stays_readable() {
    let changed: Vec<_> = harmless().iter().filter(|text| mask(text) != **text).map(|text| mask(text)).collect();
    assert!(changed.is_empty(), "{changed:#?}");
}

#[test]
fn only_the_secret_goes() {
    for shown in [
        "mysql -u root -p*** shop",
        "sshpass -p *** ssh -p 22 host",
        "curl -u me:*** https://example.com/?token=***&page=2",
        "psql postgres://me:***@db/app",
        "echo '***' | sudo -S apt update",
        "Server=db;Pwd=***;Encrypt=true",
        "API_KEY=***; make deploy",
    ] {
        assert_eq!(mask(&shown.replace("***", "hunter2")), shown);
    }
    let long = format!("curl -H 'Authorization: Bearer {}' example.com", "token=a".repeat(200));
    assert_eq!(display(&long).as_str(), "curl -H 'Authorization: ***' example.com");
}

#[test]
fn a_fields_name_says_whether_it_holds_a_secret_or_an_id() {
    let generated = OTHER_SECRETS[3];
    for name in ["session_id", "tool_use_id", "tool_response.agentId"] {
        assert_eq!(display_field(name, generated).as_str(), generated);
    }
    assert_eq!(display_field("tool_input.text", generated).as_str(), "***");
    assert_eq!(display_field("tool_input.password", PLAIN_WORD).as_str(), "***");
    assert_eq!(display_field("tool_input.key", "Enter").as_str(), "Enter");
}

/// Blank lines, or a long secret, shrink so much that the end of what was read is shown.
#[test]
fn a_secret_at_the_end_of_what_is_read_is_not_shown_in_part() {
    let secret = OTHER_SECRETS[3];
    for form in ["ghp_§", "§", "postgres://me:§@db"].map(|form| form.replace('§', secret)) {
        for (limit, read) in
            [INSPECTED_BYTES, READ_BYTES].into_iter().flat_map(|limit| (1..form.len()).map(move |read| (limit, read)))
        {
            let padding = limit - read;
            let (blank, masked) = ("\n".repeat(padding - 1), "x".repeat(padding - 15));
            for raw in [format!("a{blank}{form} and more"), format!(r#"{{"token":"{masked}","=,{form}}} and more"#)] {
                let event = Event::default().with_text(&raw, &claude::DIALECT);
                for shown in [&*display_field("command", &raw), &event.text, &event.whole] {
                    assert!(!leaks(shown, secret), "{shown:?}");
                }
            }
        }
    }
}

/// A random word can read like a name by chance, so this counts.
#[test]
fn nearly_every_generated_word_is_masked_with_nothing_to_introduce_it() {
    let mut runner = TestRunner::new(seeded::cases(1));
    let [capitals, small, digits] = ['A'..='Z', 'a'..='z', '0'..='9'].map(String::from_iter);
    let mixed = |symbols: &str| format!("{capitals}{small}{digits}{symbols}");
    for (alphabet, length, least_in_1000) in [
        (mixed(""), 16, 900),
        (mixed(""), 24, 960),
        (mixed(""), 40, 990),
        (mixed("_-"), 43, 970),
        (mixed("+/"), 40, 970),
        (mixed("!#$^@"), 20, 900),
        (format!("{small}{digits}"), 32, 950),
        (format!("{capitals}{digits}"), 32, 950),
        (format!("abcdef{digits}"), 32, 1000),
    ] {
        let words = prop::collection::vec(select(Vec::from_iter(alphabet.chars())), length);
        let is_masked = |_: &u32| {
            let secret = String::from_iter(words.new_tree(&mut runner).unwrap().current());
            !leaks(&mask(&format!("deploy -x {secret} now")), &secret)
        };
        let masked = (0..1000).filter(is_masked).count();
        println!("{length} of {alphabet}: {masked}");
        assert!(masked >= least_in_1000, "{length} of {alphabet}: {masked}");
    }
}

/// Were any rule to read the rest of the text at each word, one of these would take hours.
#[test]
fn a_long_text_of_nothing_but_introductions_is_got_through() {
    for piece in
        ["token=", "key:", "a://b:", "cookie: ", "echo ", "pass '", "mysql -p", "a/", "A+", "hc-ping.com/", "key is "]
    {
        assert!(!mask(&piece.repeat(30_000)).is_empty());
    }
}

proptest! {
    #![proptest_config(seeded::cases(1000))]

    #[test]
    fn harmless_lines_around_a_form_do_not_uncover_its_secret(
        before in select(harmless()), form in select(forms()), after in select(harmless()), secret in select(&OTHER_SECRETS[..]),
    ) {
        let shown = mask(&format!("{before}\n{}\n{after}", form.replace(['§', '¤'], secret)));
        prop_assert!(!leaks(&shown, secret), "{shown}");
    }

    #[test]
    fn no_scraps_of_other_forms_uncover_a_named_secret(
        scraps in prop::collection::vec((select(forms()), 0..60_usize, 0..30_usize), 0..8),
        lead in select(&["ghp_", "API_TOKEN=", "--password ", "Bearer "][..]),
        place in 0..9_usize,
    ) {
        let secret = "Zq7Zq7Zq7Zq7Zq7Zq7Zq7";
        let mut pieces: Vec<String> = scraps.iter().map(|(form, skip, take)| form.chars().skip(*skip).take(*take).collect()).collect();
        pieces.insert(place.min(pieces.len()), format!(" {lead}{secret} "));
        let shown = mask(&pieces.concat());
        prop_assert!(!leaks(&shown, secret), "{shown}");
    }
}
