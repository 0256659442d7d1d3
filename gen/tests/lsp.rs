//! The language server, driven over standard input and output as an editor does.

mod support;

use std::io::BufReader;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use insta::assert_snapshot;
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use support::Folder;

const MAIN: &str = r#"(define_mode_iterator WORD [HI SI])
(define_mode_attr size [(HI "h") (SI "w")])
(define_register_constraint "Rd" "DATA_REGS" "A data register.")
(define_predicate "data_operand" (match_code "reg"))
(define_attr "unit" "alu,mem" (const_string "alu"))
(include "more insns.md")
"#;
const INSNS: &str = r#"(define_insn "neg<mode>2"
  [(set (match_operand:WORD 0 "data_operand" "=Rd")
  /* 𝄞 */ (neg:WORD (match_operand:WORD 1 "data_operand" "rRd")))]
  "" "neg.<size> %0,%1"
  [(set_attr "unit" "alu")])
"#;

/// An editor that has only the included file open.
struct Editor {
    folder: Folder,
    server: Child,
    to_server: ChildStdin,
    from_server: BufReader<ChildStdout>,
    text: String,
}

impl Editor {
    fn start() -> Editor {
        let folder = Folder::with(&[("cpu.md", MAIN), ("more insns.md", INSNS)]);
        let mut command = Command::new(env!("CARGO_BIN_EXE_machdesc"));
        let mut server =
            command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (to_server, from_server) =
            (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let mut editor = Editor { folder, server, to_server, from_server, text: INSNS.into() };
        editor.request("initialize", json!({"capabilities": {}}));
        editor.notify("initialized", json!({}));
        editor.notify(
            "textDocument/didOpen",
            json!({"textDocument": {"uri": editor.uri(), "text": INSNS}}),
        );
        assert_eq!(editor.diagnostics(), json!([]));
        editor
    }

    fn uri(&self) -> String {
        format!("file://{}/more%20insns.md", self.folder.path().display())
    }

    fn receive(&mut self) -> Value {
        json!(Message::read(&mut self.from_server).unwrap().expect("the server has ended"))
    }

    fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.to_server).unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        Message::from(Request::new(1.into(), method.into(), params))
            .write(&mut self.to_server)
            .unwrap();
        std::iter::repeat_with(|| self.receive()).find(|it| it["id"] == 1).unwrap()
    }

    fn diagnostics(&mut self) -> Value {
        let uri = self.uri();
        let published =
            std::iter::repeat_with(|| self.receive()).find(|it| it["params"]["uri"] == uri);
        published.unwrap()["params"]["diagnostics"].take()
    }

    fn change(&mut self, text: &str) -> Value {
        self.text = text.into();
        let params =
            json!({"textDocument": {"uri": self.uri()}, "contentChanges": [{"text": text}]});
        self.notify("textDocument/didChange", params);
        self.diagnostics()
    }

    /// Asks about the place just after the first `text`.
    fn ask(&mut self, method: &str, text: &str) -> Value {
        let before = &self.text[..self.text.find(text).unwrap() + text.len()];
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({"line": before.matches('\n').count(), "character": character});
        let params =
            json!({"textDocument": {"uri": self.uri()}, "position": position, "context": {}});
        self.request(&format!("textDocument/{method}"), params)["result"].take()
    }

    fn places(&mut self, method: &str, text: &str) -> Vec<String> {
        let place = |it: &Value| {
            let (file, start) =
                (it["uri"].as_str().unwrap().rsplit('/').next().unwrap(), &it["range"]["start"]);
            format!("{file}:{}:{}", start["line"], start["character"])
        };
        self.ask(method, text).as_array().unwrap().iter().map(place).collect()
    }

    fn stop(mut self) {
        self.request("shutdown", Value::Null);
        self.notify("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}

fn strings(list: &Value, key: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|it| it[key].as_str().unwrap().into()).collect()
}

#[test]
fn diagnostics_follow_an_edit_and_go_when_it_is_undone() {
    let mut editor = Editor::start();
    assert_snapshot!(editor.change(&INSNS.replace("1 \"data_", "1 \"dta_")), @r#"[{"range":{"start":{"line":2,"character":43},"end":{"line":2,"character":56}},"severity":1,"source":"machdesc","message":"unknown predicate `dta_operand`\nin the copy where `WORD` is `HI`\ndid you mean `data_operand`?","relatedInformation":[]}]"#);
    assert_eq!(editor.change(INSNS), json!([]));
    editor.stop();
}

#[test]
fn names_lead_to_their_definitions_and_uses_across_includes() {
    let mut editor = Editor::start();
    assert_eq!(editor.places("definition", "(neg:WO"), ["cpu.md:0:22"]);
    assert_eq!(editor.places("definition", "<si"), ["cpu.md:1:18"]);
    assert_eq!(editor.places("definition", "\"rR"), ["cpu.md:2:28"]);
    assert_eq!(editor.places("definition", "1 \"data"), ["cpu.md:3:18"]);
    assert_eq!(
        editor.places("references", "\"data"),
        ["more%20insns.md:1:31", "more%20insns.md:2:44"]
    );
    assert_eq!(editor.places("references", "=R"), ["more%20insns.md:1:47", "more%20insns.md:2:60"]);
    assert_eq!(strings(&editor.ask("documentSymbol", ""), "name"), ["neg<mode>2"]);
    let found = editor.request("workspace/symbol", json!({"query": "NEG"}));
    assert_eq!(strings(&found["result"], "name"), ["neghi2", "negsi2"]);
    assert_eq!(editor.request("textDocument/rename", json!({}))["error"]["code"], -32601);
    editor.stop();
}

#[test]
fn a_hover_shows_the_expansions() {
    let mut editor = Editor::start();
    assert_snapshot!(editor.ask("hover", "<si")["contents"]["value"].as_str().unwrap(), @r#"
    ```lisp
    HI: neg.h %0,%1
    SI: neg.w %0,%1
    ```

    ```lisp
    (define_mode_attr size [(HI "h") (SI "w")])
    ```
    "#);
    editor.stop();
}

#[test]
fn completion_suits_the_place_even_in_an_unfinished_pattern() {
    let mut editor = Editor::start();
    editor
        .change("(define_insn \"x<\" [(set (match_operand:SI 0 \"d\" \"=\") (set_attr \"unit\" \"");
    let mut offers = |place| strings(&editor.ask("completion", place), "label");
    assert_eq!(offers("unit\" \""), ["alu", "mem"]);
    for (place, wanted, unwanted) in [
        ("x<", "size", "WORD"),
        ("[(", "plus", "SI"),
        ("operand:", "WORD", "plus"),
        ("0 \"d", "data_operand", "Rd"),
        ("\"=", "Rd", "data_operand"),
    ] {
        let offers = offers(place);
        assert!(offers.contains(&wanted.into()) && !offers.contains(&unwanted.into()), "{place}");
    }
    editor.stop();
}
