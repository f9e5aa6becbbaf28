//! Hyprland, through `hyprctl`.

use super::{DesktopEnv, Manager, Window, run};
use crate::base::text::Text;
use anyhow::ensure;

pub struct Hyprland;

#[derive(serde::Deserialize)]
struct Listed {
    address: String,
    /// Negative if it is not known.
    pid: i64,
    #[serde(default)]
    title: String,
}

impl Manager for Hyprland {
    fn is_present(&self, desktop: &DesktopEnv) -> bool {
        desktop.get("HYPRLAND_INSTANCE_SIGNATURE").is_some()
    }

    fn list(&self, desktop: &DesktopEnv, _pids: &[u32]) -> anyhow::Result<Vec<Window>> {
        let listed: Vec<Listed> = serde_json::from_str(&run(desktop, "hyprctl", &["-j", "clients"])?)?;
        // The list says only which had the focus last, and an empty workspace may have it now.
        let active = run(desktop, "hyprctl", &["-j", "activewindow"]).unwrap_or_default();
        let active = serde_json::from_str::<Listed>(&active).ok().map(|active| active.address);
        let window = |listed: Listed| Window {
            is_focused: active.as_ref() == Some(&listed.address),
            id: listed.address,
            x11_id: None,
            pid: listed.pid.try_into().ok(),
            title: listed.title,
        };
        Ok(listed.into_iter().map(window).collect())
    }

    fn raise(&self, desktop: &DesktopEnv, window: &Window) -> anyhow::Result<()> {
        let digits = window.id.strip_prefix("0x").unwrap_or_default();
        let address = format!("address:{:#x}", u64::from_str_radix(digits, 16)?);
        let dispatch = |words: &[&str]| {
            // It exits 0 after a failure too.
            let reply = run(desktop, "hyprctl", &[&["dispatch"], words].concat())?;
            ensure!(reply.trim() == "ok", "hyprctl failed: {}", Text::new(reply.trim()));
            Ok(())
        };
        // A Hyprland whose config is in Lua takes its commands in Lua too.
        let in_lua = format!("hl.dsp.focus({{ window = \"{address}\" }})");
        dispatch(&["focuswindow", &address]).or_else(|refusal| dispatch(&[&in_lua]).map_err(|_| refusal))
    }
}
