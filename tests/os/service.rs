//! Each system's service file, read back by a parser that isn't ours. Nothing is installed.

use andon::host::os::service::Definition;
use std::{fs, process::Command};

const AWKWARD_FOLDERS: [&str; 2] = ["Zoë & Co <100%h> {}", r#"it's "$HOME" \n"#];

fn definition(program: &str, folder: &str) -> Definition {
    Definition { program: program.into(), variables: vec![("PATH", "/usr/bin".into()), ("ANDON_HOME", folder.into())] }
}

/// What the Python expression prints, given the file as `sys.argv[1]`.
fn python(expression: &str, content: impl AsRef<[u8]>) -> serde_json::Value {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, content).unwrap();
    let script = format!("import json, plistlib, sys, xml.etree.ElementTree as xml; print(json.dumps({expression}))");
    let output = Command::new("python3").args(["-c", &script]).arg(file.path()).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs systemd"]
fn systemd_accepts_the_unit_and_reads_its_paths_whole() {
    for name in AWKWARD_FOLDERS {
        let home = tempfile::tempdir().unwrap();
        let (program, unit) = (home.path().join(name).join("andon"), home.path().join("andon.service"));
        fs::create_dir(home.path().join(name)).unwrap();
        fs::copy("/bin/true", &program).unwrap();
        fs::write(&unit, definition(program.to_str().unwrap(), name).systemd_unit()).unwrap();
        let verify = |log_level| {
            let mut command = Command::new("systemd-analyze");
            command.args(["--user", "verify"]).arg(&unit).env_clear().env("SYSTEMD_LOG_LEVEL", log_level);
            command.env("HOME", home.path()).env("XDG_RUNTIME_DIR", home.path()).output().unwrap()
        };

        let output = verify("warning");
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        let dump = String::from_utf8(verify("debug").stdout).unwrap();
        assert!(dump.contains(&format!("Environment: ANDON_HOME={name}\n")), "{dump}");
    }
}

#[test]
#[ignore = "needs Python"]
fn the_launch_agent_is_a_property_list() {
    for folder in AWKWARD_FOLDERS {
        let program = format!("/Users/{folder}/andon");
        let agent = python("plistlib.load(open(sys.argv[1], 'rb'))", definition(&program, folder).launch_agent(folder));
        assert_eq!(agent["ProgramArguments"], serde_json::json!([program, "daemon"]));
        assert_eq!(agent["EnvironmentVariables"]["ANDON_HOME"], folder);
        assert_eq!(agent["EnvironmentVariables"]["LANG"], "en_US.UTF-8");
        assert_eq!(agent["StandardErrorPath"], folder);
        assert_eq!(agent["KeepAlive"]["SuccessfulExit"], false);
    }
}

#[test]
#[ignore = "needs Python"]
fn the_logon_task_is_xml_for_one_user() {
    let program = format!(r"C:\Users\{}\andon.exe", AWKWARD_FOLDERS[0]);
    let paths = "['.//{*}Arguments', './/{*}LogonTrigger/{*}UserId', './/{*}Principal/{*}UserId']";
    let expression = format!("[xml.parse(sys.argv[1]).findtext(path) for path in {paths}]");
    let fields = python(&expression, definition(&program, "").logon_task("S-1-5-21-7"));
    assert_eq!(fields, serde_json::json!([format!(r#"--headless "{program}" daemon"#), "S-1-5-21-7", "S-1-5-21-7"]));
}
