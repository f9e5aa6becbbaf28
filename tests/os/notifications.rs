use andon::host::os::notifications::{Notification, programs};
use std::{path::Path, process::Command};

/// It would be an option, end a string in either language, and then run a command.
const TEXT: &str = "-e \" & (do shell script \"id\") & '; $(id)";

fn saying(title: &str, body: &str) -> Notification {
    Notification { tag: "1f".into(), title: title.into(), body: body.into(), on_click: None }
}

fn arguments(command: &Command) -> Vec<&str> {
    command.get_args().map(|argument| argument.to_str().unwrap()).collect()
}

#[test]
fn a_notifications_text_is_never_part_of_a_script_or_an_option() {
    let (ordinary, hostile) = (saying("plain", "plain"), saying(TEXT, TEXT));
    let script = arguments(&programs::osascript(&ordinary))[1].to_owned();
    assert_eq!(arguments(&programs::osascript(&hostile)), ["-e", &script, "andon", TEXT, TEXT]);

    let toasts = |notification| programs::toast(Path::new("powershell.exe"), notification);
    for (ordinary, hostile) in toasts(&ordinary).iter().zip(toasts(&hostile)) {
        assert_eq!(arguments(ordinary), arguments(&hostile));
        assert_eq!(hostile.get_envs().filter(|(_, value)| *value == Some(TEXT.as_ref())).count(), 2);
    }

    let command = programs::notify_send(&saying(TEXT, r"<b>&\n"));
    assert_eq!(arguments(&command), ["--app-name=andon", "--", TEXT, r"&lt;b&gt;&amp;\\n"]);
}

#[test]
fn terminal_notifier_gets_a_group_literal_texts_and_a_quoted_command() {
    let on_click = Some(["/my apps/andon", "focus"].map(String::from).into());
    let notification = Notification { on_click, ..saying("-help", "[a]") };
    let [show, withdraw] = programs::terminal_notifier(Path::new("terminal-notifier"), &notification);
    let expected =
        ["-group", "andon-1f", "-title", r"\-help", "-message", r"\[a]", "-execute", r"\'/my apps/andon' focus"];
    assert_eq!(arguments(&show), expected);
    assert_eq!(arguments(&withdraw), ["-remove", "andon-1f"]);
}

/// PowerShell 7 has no toasts, so this can check only their syntax.
#[cfg(unix)]
#[test]
#[ignore = "needs PowerShell 7, on the PATH or named by PWSH"]
fn powershell_can_parse_the_toasts_scripts() {
    const COUNT_ERRORS: &str = "$errors = $null; \
        $null = [Management.Automation.Language.Parser]::ParseInput($env:SCRIPT, [ref]$null, [ref]$errors); $errors.Count";
    let home = crate::home::Home::new();
    let errors = |script: &str| {
        let mut pwsh = home.command(std::env::var("PWSH").unwrap_or("pwsh".into()));
        pwsh.args(["-NoProfile", "-Command", COUNT_ERRORS]).env("SCRIPT", script);
        let output =
            pwsh.env("POWERSHELL_TELEMETRY_OPTOUT", "1").env("POWERSHELL_UPDATECHECK", "Off").output().unwrap();
        String::from_utf8(output.stdout).unwrap().trim().parse::<u32>().unwrap()
    };
    for command in programs::toast(Path::new("powershell.exe"), &saying("a", "b")) {
        let script = arguments(&command)[3];
        // A double quote would not survive the way that Windows passes arguments.
        assert!(errors(script) == 0 && !script.contains('"'), "{script}");
    }
    assert_ne!(errors("$a = ("), 0);
}
