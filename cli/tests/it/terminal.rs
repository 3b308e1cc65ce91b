//! `tavern chat` on a pseudo-terminal.

use std::{
    fs::File,
    io::{Read, Write},
    process::Child,
    sync::mpsc::{self, Receiver},
    thread,
};

use nix::{
    pty::{Winsize, openpty},
    sys::signal::{Signal, kill},
    unistd::Pid,
};

use crate::{peer::*, program::*};

struct Screen {
    process: Child,
    keyboard: File,
    output: Receiver<u8>,
}

impl Screen {
    fn open(tavern: &Tavern, arguments: &[&str]) -> Self {
        let pty = openpty(&Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 }, None).unwrap();
        let end = || pty.slave.try_clone().unwrap();
        let mut command = tavern.command(arguments);
        let process = command.env("TERM", "xterm").stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();
        let mut display = File::from(pty.master);
        let keyboard = display.try_clone().unwrap();
        let (sender, output) = mpsc::channel();
        thread::spawn(move || {
            let mut byte = [0];
            while display.read_exact(&mut byte).is_ok() && sender.send(byte[0]).is_ok() {}
        });
        Self { process, keyboard, output }
    }

    #[track_caller]
    fn wait_for(&self, text: &str) {
        let mut seen = Vec::new();
        while !seen.ends_with(text.as_bytes()) {
            let Ok(byte) = self.output.recv_timeout(PATIENCE) else {
                panic!("{text:?} did not come after {:?}", String::from_utf8_lossy(&seen));
            };
            seen.push(byte);
        }
    }

    #[track_caller]
    fn at_prompt(&mut self, keys: &str) {
        const BRACKETED_PASTE_ON: &str = "\x1b[?2004h";
        self.wait_for(BRACKETED_PASTE_ON);
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    /// What a terminal makes of Ctrl-C while no line is being edited.
    fn interrupt(&self) {
        kill(Pid::from_raw(self.process.id() as i32), Signal::SIGINT).unwrap();
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[tokio::test]
async fn ctrl_c_stops_the_reply_and_gives_the_message_back() {
    let stalled = || Answer::Stalled(pieces(&["Once ", "upon "]));
    let model = Peer::model([stalled(), stalled(), reply(&["The end."])]);
    let tavern = Tavern::with_model(&model.url);
    let mut screen = Screen::open(&tavern, &["chat"]);

    screen.at_prompt("Discarded\x03");
    for keys in [" story\x01A\r", "\r"] {
        screen.at_prompt(keys);
        screen.wait_for("upon");
        screen.interrupt();
        model.next_request().assert_hung_up();
        screen.wait_for("Stopped");
    }
    screen.at_prompt(", please\r");
    screen.wait_for("end.");
    assert_in_order(&model.next_request().body, &["\"A story, please\""]);
    screen.at_prompt("\x04");
    assert!(screen.process.wait().unwrap().success());
    assert_eq!(tavern.roles().await, ["assistant", "user", "assistant"]);
}

#[tokio::test]
async fn ctrl_c_ends_a_single_message_and_saves_none_of_it() {
    let model = Peer::model([Answer::Stalled(pieces(&["Once "]))]);
    let tavern = Tavern::with_model(&model.url);
    let mut screen = Screen::open(&tavern, &["chat", "-m", "A story"]);
    screen.wait_for("Once");
    screen.interrupt();
    assert_eq!(screen.process.wait().unwrap().code(), Some(130));
    assert_eq!(tavern.roles().await, ["assistant"]);
}

#[test]
fn waits_for_a_turn_that_another_client_is_running() {
    let model = Peer::model([reply(&["Hello."]), Answer::Stalled(pieces(&["Once "])), reply(&["Yours."])]);
    let tavern = Tavern::with_model(&model.url);
    let server = tavern.serve(&["--memory"]);
    let chat = ["chat", "--server", &server.url, "--continue", "-m", "First"];
    tavern.run(&chat).output();
    let other = Screen::open(&tavern, &chat);
    other.wait_for("Once");

    let mut screen = Screen::open(&tavern, &chat[..4]);
    screen.at_prompt("Mine\r");
    screen.wait_for("Waiting");
    other.interrupt();
    screen.wait_for("Yours.");
}
