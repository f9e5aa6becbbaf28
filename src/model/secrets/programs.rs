//! Secrets that only their place in a command gives away: after a short option, as an argument, or piped in.

use super::{
    names::Name,
    scan::Word,
    until,
    values::{Evidence, Value, skip_spaces},
};
use alloc::vec::Vec;
use core::iter::successors;

/// Where a program takes a secret, besides options whose name says so.
#[derive(Clone, Copy, PartialEq)]
enum Takes {
    /// After one of these options or keywords. A short option may touch its value, unless it ends in a space here.
    After(&'static [&'static str]),
    /// After one of these options, behind a user's or key's name: `me:secret`.
    Login(&'static [&'static str]),
    /// As the arguments from the first of these to the second. They count from 1, and options don't count.
    Arguments(usize, usize),
    /// As an argument such as `me/secret@db`.
    LoginArgument,
    /// On standard input.
    Input,
    /// It takes none, and the options after it are its own: `sshpass -e ssh -p 22`.
    Nothing,
}

/// The table of programs and subcommands.
#[rustfmt::skip]
fn takes(previous: &str, word: &str) -> &'static [Takes] {
    use Takes::{After, Arguments, Input, Login, LoginArgument, Nothing};
    match (previous, word.strip_suffix(".exe").unwrap_or(word)) {
        ("secret" | "secrets" | "user-secrets", "set" | "put" | "create" | "add") | ("secrets", "versions") | ("env", "add") =>
            &[After(&["-b", "--body", "--value", "--data"]), Login(&["--from-literal"]), Arguments(2, 2), Input],
        ("create", "secret") => &[Login(&["--from-literal"])],
        ("openssl", "passwd") | ("vault", "login") | ("operator", "unseal") => &[Arguments(1, 1), Input],
        ("net", "user") | ("cf", "auth") => &[Arguments(2, 2)],
        ("net", "use") => &[Arguments(4, 4)],
        ("security", "import") => &[After(&["-P"])],
        ("alias", "set") => &[Arguments(4, 4)],
        ("sudo" | "-k", "-S" | "-kS" | "-Sk") => &[Input],
        ("identified", "by" | "with") => &[After(&["by"])],
        (_, program) => match program {
            "mysql" | "mysqldump" | "mysqlimport" | "mysqlcheck" | "mysqlshow" | "mysqlsh" | "mysqlpump" | "mysqlbinlog"
            | "mariadb" | "mariadb-dump" | "mycli" | "mongo" | "mongosh" | "mongodump" | "mongorestore" | "mongoexport"
            | "mongoimport" | "cqlsh" | "cypher-shell" | "influx" | "sshpass" | "useradd" | "usermod" | "rdesktop"
            | "7z" | "7za" | "7zz" | "unlock-keychain" | "create-keychain" | "rabbitmqadmin" => &[After(&["-p"])],
            "mysqladmin" | "mariadb-admin" => &[After(&["-p", "password"])],
            "login" => &[After(&["-p"]), Input],
            "rar" | "unrar" => &[After(&["-p", "-hp"])],
            "zip" | "unzip" | "zipcloak" | "sqlcmd" | "bcp" | "osql" | "tsql" | "mosquitto_pub" | "mosquitto_sub"
            | "ipmitool" => &[After(&["-P"])],
            "redis-cli" | "valkey-cli" | "keydb-cli" | "redis-benchmark" => &[After(&["-a", "AUTH", "auth"])],
            "ldapsearch" | "ldapadd" | "ldapmodify" | "ldapdelete" | "ldapwhoami" | "add-generic-password"
            | "add-internet-password" => &[After(&["-w"])],
            "ldappasswd" | "slappasswd" => &[After(&["-w", "-s", "-a"])],
            "ssh-keygen" => &[After(&["-N", "-P"])],
            "openssl" => &[After(&["-k ", "-K ", "-hmac"])],
            "snmpwalk" | "snmpget" | "snmpset" => &[After(&["-c", "-A", "-X"])],
            "nuget" => &[After(&["-k", "setapikey"])],
            "twine" | "poetry" => &[After(&["-p", "pypi-token.pypi"])],
            "xfreerdp" | "signtool" | "schtasks" => &[After(&["/p", "/rp", "/RP"])],
            "nmcli" | "netrc" | ".netrc" | "machine" => &[After(&["password", "wifi-sec.psk"])],
            "doctl" | "vercel" => &[After(&["-t "])],
            "expect" => &[After(&["send"])],
            "ngrok" => &[After(&["authtoken", "add-authtoken"])],
            "put-parameter" => &[After(&["--value"])],
            "secretsmanager" => &[After(&["--secret-string"])],
            "IDENTIFIED" => &[After(&["BY"])],
            "curl" => &[Login(&["-U", "--proxy-user", "-E", "--cert", "-b"])],
            "http" | "https" | "xh" => &[Login(&["-a"])],
            "ab" => &[Login(&["-A"])],
            "smbclient" | "rpcclient" | "smbget" => &[Login(&["-U"])],
            "sqlplus" | "expdp" | "impdp" | "rman" => &[LoginArgument],
            "htpasswd" | "mosquitto_passwd" => &[Arguments(2, 3), Input],
            "wpa_passphrase" | "add_user" | "change_password" | "authenticate_user" => &[Arguments(2, 2)],
            "ConvertTo-SecureString" | "mkpasswd" | "encrypt_string" => &[Arguments(1, 1), Input],
            "chpasswd" | "passwd" | "smbpasswd" | "vncpasswd" | "kinit" | "su" | "cryptsetup" | "secret-tool" | "base64"
            | "--stdin" | "--password-stdin" | "--passphrase-fd" | "--with-token" => &[Input],
            "ssh" | "scp" | "sftp" | "rsync" | "mkdir" => &[Nothing],
            _ => &[],
        },
    }
}

/// Whatever the program, what follows these may be a login.
const ANY_PROGRAM: Takes = Takes::Login(&["-u", "--user", "--auth", "--basic-auth"]);

/// How many words after a program are looked at for its arguments.
const MOST_ARGUMENTS: usize = 8;

/// What is known of the command that the walk is in.
#[derive(Default)]
pub struct Command<'a> {
    /// From every program named in it, since one may run another. No entry is there twice.
    takes: Vec<Takes>,
    /// The quote that has opened since the first of those was named.
    quote: Option<char>,
    /// What is piped or written to it.
    input: Vec<&'a str>,
}

impl<'a> Command<'a> {
    /// Takes the next word, and adds the secrets that it gives away to `found`.
    pub fn read(&mut self, word: &Word<'a>, found: &mut Vec<&'a str>) {
        self.pass(word.gap);
        // The scheme of a URL is no program.
        for &takes in takes(word.previous, word.text).iter().filter(|_| !word.after.starts_with(':')) {
            match takes {
                Takes::Nothing => self.takes.clear(),
                Takes::Arguments(first, last) => {
                    let secrets = arguments(word.after).take(last).skip(first - 1);
                    found.extend(secrets.filter_map(|argument| argument.secret(Evidence::Fair)));
                }
                Takes::LoginArgument => {
                    found.extend(arguments(word.after).find_map(|login| password(login.text, &['/'])))
                }
                _ if !self.takes.contains(&takes) => self.takes.push(takes),
                _ => {}
            }
        }
        found.extend(self.takes.iter().chain([&ANY_PROGRAM]).find_map(|takes| after_option(word, *takes)));

        if matches!(word.text, "echo" | "printf") {
            let printed: Vec<_> = arguments(word.after).collect();
            let is_sent = printed.iter().any(|value| {
                skip_spaces(value.rest).starts_with(['|', '>']) || (!value.is_quoted && value.text.contains('|'))
            });
            let secrets = printed.iter().filter(|value| is_sent && !value.text.starts_with("%s"));
            self.input = secrets.filter_map(|value| value.secret(Evidence::Strong)).collect();
        } else if self.takes.contains(&Takes::Input) {
            found.append(&mut self.input);
            found.extend(inline_input(word.after));
        } else if !self.input.is_empty() && is_secret_file(word) {
            found.append(&mut self.input);
        }
    }

    /// Forgets the command where `gap` ends it.
    fn pass(&mut self, gap: &str) {
        let mut before = ' ';
        for character in gap.chars() {
            match (character, self.quote) {
                _ if before == '\\' => {}
                ('"' | '\'', None) if !self.takes.is_empty() => self.quote = Some(character),
                (_, Some(quote)) => self.quote = Some(quote).filter(|quote| *quote != character),
                (';' | '\n' | '|', None) => self.takes.clear(),
                ('&', None) if before == '&' => {
                    self.takes.clear();
                    self.input.clear();
                }
                _ => {}
            }
            before = character;
        }
    }
}

/// The arguments at the start of `text`, without the options among them.
fn arguments(text: &str) -> impl Iterator<Item = Value<'_>> {
    let is_option = |value: &Value| value.is_option() || (value.text.len() == 2 && value.text.starts_with('-'));
    successors(Value::next(text), |value| Value::next(value.rest))
        .take(MOST_ARGUMENTS)
        .filter(move |value| !is_option(value))
}

fn after_option<'a>(word: &Word<'a>, takes: Takes) -> Option<&'a str> {
    let (Takes::After(options) | Takes::Login(options)) = takes else { return None };
    let value = options.iter().find_map(|option| value_of(word, option));
    if matches!(takes, Takes::Login(_)) {
        // The option may be the last of several, as in `curl -fsSLu`.
        let is_last = |option: &&str| option.len() == 2 && word.text.ends_with(&option[1..]);
        let is_cluster = word.text.starts_with('-') && !word.text.starts_with("--") && options.iter().any(is_last);
        return password(value.or_else(|| Value::next(word.after).filter(|_| is_cluster))?.text, &[':', '%', ',', '=']);
    }
    let value = value?;
    // A container may be named after its program: `docker run --name mysql -p 3306:3306`.
    let is_ports = value.text.contains(':') && value.text.bytes().all(|byte| b"0123456789.:".contains(&byte));
    value.secret(Evidence::Strong).filter(|_| !is_ports)
}

/// The value of `option`, if `word` is that: `-p value`, `-pvalue`, `--user=value` or `/p:value`.
fn value_of<'a>(word: &Word<'a>, option: &str) -> Option<Value<'a>> {
    if !word.gap.contains([' ', '\t', '\n']) && !word.gap.ends_with(",\"") {
        return None;
    }
    let name = option.strip_prefix('/').filter(|_| word.gap.ends_with(" /")).unwrap_or(option.trim_end());
    let is_short = option.starts_with('-') && option.len() <= 3 && !option.ends_with(' ');
    let rest = word.onwards.strip_prefix(name).filter(|_| is_short || word.text == name)?;
    match rest.strip_prefix("\",").or(rest.strip_prefix("',")) {
        Some(listed) => Some(Value::at(skip_spaces(listed))),
        None if skip_spaces(rest).len() < rest.len() => Value::next(rest).filter(|value| !value.is_option()),
        None => rest.strip_prefix(['=', ':']).or(is_short.then_some(rest)).map(Value::at),
    }
}

/// What follows the name in `login`. Two numbers are a user and a group, and `date -u +%s` has no login.
fn password<'a>(login: &'a str, separators: &[char]) -> Option<&'a str> {
    let (user, password) = login.split_once(separators)?;
    // Some services take their key as the name, with no password.
    if password.is_empty() {
        return Evidence::Weak.is_secret(user).then_some(user);
    }
    let is_user = !user.contains([' ', '+', '(']) && user.parse::<u32>().is_err() && user != password;
    (is_user && !password.starts_with("//") && Evidence::Strong.is_secret(password)).then_some(password)
}

/// The string after `<<<`, or the first line of a here-document.
fn inline_input(after: &str) -> Option<&str> {
    let redirected = skip_spaces(after).strip_prefix("<<")?;
    if let Some(string) = redirected.strip_prefix('<') {
        return Value::at(skip_spaces(string)).secret(Evidence::Strong);
    }
    let body = Value::at(skip_spaces(redirected)).rest.strip_prefix('\n')?;
    Some(until(body, |character| character == '\n'))
}

/// As in `echo … > db_password.txt`.
fn is_secret_file(word: &Word) -> bool {
    let stem = word.text.strip_suffix(".txt").unwrap_or(word.text);
    (word.gap.contains(['>', '/']) || word.previous == "tee") && Name::of(stem) >= Some(Name::Secret)
}
