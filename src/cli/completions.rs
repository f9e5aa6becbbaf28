//! `andon completions` and `andon man`, both made from the definitions behind `--help`.

use super::{Cli, print};
use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_mangen::Man;

#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn script(args: &Args) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "andon", &mut script);
    Ok(print::out(&String::from_utf8(script)?)?)
}

/// One page for all the commands, so that there is one file to install.
pub fn man_page() -> Result<()> {
    let mut andon = Cli::command().disable_help_subcommand(true);
    andon.build();
    let (man, mut page) = (Man::new(andon.clone()), Vec::new());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_description_section(&mut page)?;
    man.render_options_section(&mut page)?;
    print::out(&format!("{}.SH COMMANDS\n{}", String::from_utf8(page)?, subcommands(&andon)?))?;
    Ok(())
}

fn subcommands(parent: &Command) -> Result<String> {
    let mut text = String::new();
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set() && command.get_name() != "help") {
        let (man, mut sections) = (Man::new(command.clone().mut_arg("help", |help| help.hide(true))), Vec::new());
        man.render_description_section(&mut sections)?;
        man.render_options_section(&mut sections)?;
        text += &format!(".SS \"{}\"\n", command.get_bin_name().unwrap_or_default());
        // Here they are parts of one subsection, so their own headings go.
        text.extend(String::from_utf8(sections)?.split_inclusive('\n').filter(|line| !line.starts_with(".SH")));
        text += &subcommands(command)?;
    }
    Ok(text)
}
