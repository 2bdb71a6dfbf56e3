//! Permissions, links and descriptors of the files that `transpile` and `trace` write.
#![cfg(all(feature = "cli", unix))]

use std::fs;
use std::io::read_to_string;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::net::UnixStream;
use std::process::Command;

use tempfile::TempDir;

const SOURCE: &str = "let a;\n";
const RESULT: &str = "var a;\n";
const OTHER_ID: u32 = 54321;

/// A temporary working directory that contains `a.js`.
struct Workspace(TempDir);

impl Workspace {
    fn new() -> Self {
        let workspace = Self(TempDir::new().unwrap());
        workspace.run_script("echo 'let a;' > a.js");
        workspace
    }

    /// Runs a shell script with umask 022. Returns the status, standard output and standard error.
    fn run_script_unchecked(&self, script: &str) -> (i32, String, String) {
        let prelude = r#"set -e; umask 022; transpile() { "$UNSUGAR" transpile --to-var "$@"; }"#;
        let output = Command::new("sh")
            .args(["-c", &format!("{prelude}\n{script}")])
            .env("UNSUGAR", env!("CARGO_BIN_EXE_unsugar"))
            .current_dir(&self.0)
            .output()
            .unwrap();
        let decode = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap(), decode(output.stdout), decode(output.stderr))
    }

    #[track_caller]
    fn run_script(&self, script: &str) -> String {
        let (status, stdout, stderr) = self.run_script_unchecked(script);
        assert_eq!((status, stderr.as_str()), (0, ""), "{script}");
        stdout
    }

    #[track_caller]
    fn assert_fails(&self, script: &str, expected_status: i32, expected_message: &str) {
        let (status, _, stderr) = self.run_script_unchecked(script);
        assert!(status == expected_status && stderr.contains(expected_message), "{status}: {stderr}");
    }

    fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn get_metadata(&self, name: &str) -> fs::Metadata {
        fs::symlink_metadata(self.0.path().join(name)).unwrap()
    }

    fn get_mode(&self, name: &str) -> u32 {
        self.get_metadata(name).mode() & 0o7777
    }
}

#[test]
fn descriptor_paths_write_at_the_descriptor_offset() {
    let mut cases =
        vec![("/dev/stdout", 1), ("/dev/stderr", 2), ("/dev/fd/1", 1), ("/dev/fd/5", 5), ("link", 1)];
    if cfg!(target_os = "linux") {
        cases.extend([("/proc/self/fd/5", 5), ("/proc/thread-self/fd/5", 5)]);
    }
    for (path, descriptor) in cases {
        for (redirection, prefix) in [(">>", "old\n"), (">", "")] {
            let workspace = Workspace::new();
            workspace.run_script(&format!(
                "ln -s /dev/stdout link; echo old > bundle
                 {{ echo header >&{descriptor}; transpile a.js -o {path}; echo footer >&{descriptor}; }} \
                 {descriptor}{redirection} bundle"
            ));
            assert_eq!(workspace.read_file("bundle"), format!("{prefix}header\n{RESULT}footer\n"), "{path}");
        }
    }
}

#[test]
fn a_redirected_descriptor_gets_an_inline_map() {
    let workspace = Workspace::new();
    workspace.run_script("ln -s /dev/stdout link; transpile a.js -o link --source-map > bundle");
    assert_eq!(workspace.read_file("bundle"), workspace.run_script("transpile a.js --source-map"));
    workspace.assert_fails("transpile a.js -o /dev/fd/9 9>&-", 2, "cannot write /dev/fd/9");
}

#[test]
fn a_non_blocking_descriptor_receives_the_whole_result() {
    let workspace = Workspace::new();
    let source = format!("f(\"{}\");\n", "x".repeat(4 << 20));
    fs::write(workspace.0.path().join("a.js"), &source).unwrap();
    let (reader, writer) = UnixStream::pair().unwrap();
    writer.set_nonblocking(true).unwrap();
    let mut child = Command::new(env!("CARGO_BIN_EXE_unsugar"))
        .args(["transpile", "a.js", "-o", "/dev/stderr"])
        .current_dir(&workspace.0)
        .stderr(OwnedFd::from(writer))
        .spawn()
        .unwrap();
    let result = read_to_string(reader).unwrap();
    assert!(child.wait().unwrap().success());
    assert!(result == source, "received {} of {} bytes", result.len(), source.len());
}

#[test]
fn a_new_file_is_limited_by_the_source_and_the_umask() {
    for (source_mode, umask, code_mode, map_mode) in [
        (0o600, 0o022, 0o600, 0o600),
        (0o640, 0o022, 0o640, 0o640),
        (0o444, 0o022, 0o644, 0o644),
        (0o644, 0o002, 0o664, 0o664),
        (0o755, 0o022, 0o755, 0o644),
        (0o711, 0o022, 0o700, 0o600),
        (0o755, 0o077, 0o700, 0o600),
    ] {
        let workspace = Workspace::new();
        workspace.run_script(&format!(
            "chmod {source_mode:o} a.js; umask {umask:03o}
             transpile a.js -o out.js --source-map; transpile -o stdin.js < a.js"
        ));
        let modes = ["out.js", "stdin.js", "out.js.map"].map(|it| workspace.get_mode(it));
        assert_eq!(modes, [code_mode, code_mode, map_mode], "source {source_mode:o}, umask {umask:o}");
    }
}

#[test]
fn a_pipe_does_not_restrict_the_output() {
    let workspace = Workspace::new();
    workspace.run_script("cat a.js | transpile -o out.js");
    assert_eq!(workspace.get_mode("out.js"), 0o644);
}

#[test]
fn an_existing_file_keeps_its_mode_within_that_of_the_source() {
    for (source_mode, old_mode, expected_mode) in
        [(0o644, 0o600, 0o600), (0o644, 0o775, 0o775), (0o600, 0o644, 0o600), (0o755, 0o640, 0o750)]
    {
        let workspace = Workspace::new();
        workspace.run_script(&format!(
            "touch out.js; chmod {old_mode:o} out.js; chmod {source_mode:o} a.js
             umask 077; transpile a.js -o out.js"
        ));
        assert_eq!(
            (workspace.get_mode("out.js"), workspace.read_file("out.js")),
            (expected_mode, RESULT.into())
        );
    }
}

#[test]
fn a_private_input_map_restricts_the_file_that_includes_it() {
    let workspace = Workspace::new();
    workspace.run_script(
        "transpile a.js -o b.js --source-map; chmod 600 b.js.map
         transpile b.js -o out.js --source-map; transpile b.js -o inline.js --source-map=inline",
    );
    assert_eq!(["out.js", "out.js.map", "inline.js"].map(|it| workspace.get_mode(it)), [0o644, 0o600, 0o600]);
}

#[test]
fn a_trace_is_restricted_by_every_imported_file() {
    let workspace = Workspace::new();
    workspace.run_script(
        r#"echo 'import "./a.js";' > main.mjs; "$UNSUGAR" trace main.mjs -o public.json; chmod 600 a.js
           "$UNSUGAR" trace a.js -o entry.html; "$UNSUGAR" trace main.mjs -o import.json"#,
    );
    let modes = ["public.json", "entry.html", "import.json"].map(|it| workspace.get_mode(it));
    assert_eq!(modes, [0o644, 0o600, 0o600]);
    workspace.assert_fails(r#""$UNSUGAR" trace main.mjs -o a.js"#, 2, "is the input");
    assert_eq!(workspace.read_file("a.js"), SOURCE);
}

#[test]
fn a_refused_file_leaves_the_result_and_its_map_unchanged() {
    for name in ["out.js", "out.js.map"] {
        for (setup, message) in
            [(format!("chmod 444 {name}"), "read-only"), (format!("ln {name} link"), "2 hard links")]
        {
            let workspace = Workspace::new();
            let listing =
                workspace.run_script(&format!("echo old > out.js; echo old > out.js.map; {setup}; ls -A"));
            workspace.assert_fails("transpile a.js -o out.js --source-map", 2, message);
            assert_eq!(workspace.run_script("cat out.js out.js.map; ls -A"), format!("old\nold\n{listing}"));
        }
    }
}

#[test]
fn a_symbolic_link_is_written_through() {
    let workspace = Workspace::new();
    workspace.run_script(
        "mkdir dist; ln -s next dist/link; ln -s ../target.js dist/next; transpile a.js -o dist/link",
    );
    assert_eq!(workspace.read_file("target.js"), RESULT);
    workspace.run_script("echo old > target.js; transpile a.js -o dist/link");
    assert_eq!(workspace.read_file("target.js"), RESULT);
    assert!(workspace.get_metadata("dist/link").is_symlink());
    workspace.assert_fails("ln -s cycle cycle; transpile a.js -o cycle", 2, "too many levels");
    workspace.assert_fails("transpile a.js -o missing/", 2, "is a directory");
}

/// Only root can create another user's file; any other user checks that its own ownership is kept.
#[test]
fn an_existing_file_keeps_its_owner() {
    let workspace = Workspace::new();
    workspace.run_script("touch out.js");
    let is_root = chown(workspace.0.path().join("out.js"), Some(OTHER_ID), Some(OTHER_ID)).is_ok();
    let get_owner = || (workspace.get_metadata("out.js").uid(), workspace.get_metadata("out.js").gid());
    let expected_owner = get_owner();
    workspace.run_script("transpile a.js -o out.js");
    assert_eq!((get_owner(), workspace.read_file("out.js")), (expected_owner, RESULT.into()));
    if is_root {
        workspace.assert_fails("chmod 640 a.js; transpile a.js -o out.js", 2, "would gain read access");
        workspace.run_script(&format!("chgrp {OTHER_ID} a.js; transpile a.js -o other-group.js"));
        assert_eq!(workspace.get_mode("other-group.js"), 0o600);
    }
}

#[test]
fn an_existing_file_keeps_its_extended_attributes() {
    let workspace = Workspace::new();
    workspace.run_script("touch out.js");
    let path = workspace.0.path().join("out.js");
    // Some file systems have no extended attributes.
    let expected_value = xattr::set(&path, "user.origin", b"build").ok().map(|()| b"build".to_vec());
    workspace.run_script("transpile a.js -o out.js");
    assert_eq!(xattr::get(&path, "user.origin").ok().flatten(), expected_value);
}

#[test]
#[cfg(target_os = "linux")]
fn an_acl_is_kept_and_its_mask_grants_the_group_nothing() {
    const ATTRIBUTE: &str = "system.posix_acl_access";
    // The version, then user::rw-, user:OTHER_ID:r--, group::---, mask::r-- and other::---.
    let words = [2, 0x6_0001, !0, 0x4_0002, OTHER_ID, 0x4, !0, 0x4_0010, !0, 0x20, !0];
    let acl = words.map(u32::to_le_bytes).concat();
    let workspace = Workspace::new();
    workspace.run_script("cp a.js acl.js; chmod 600 acl.js");
    let path = workspace.0.path().join("acl.js");
    // Some file systems have no ACLs.
    let expected_acl = xattr::set(&path, ATTRIBUTE, &acl).ok().map(|()| acl);
    workspace.run_script("transpile acl.js -o out.js; transpile a.js -o acl.js");
    assert_eq!(workspace.get_mode("out.js"), 0o600);
    assert_eq!(xattr::get(&path, ATTRIBUTE).ok().flatten(), expected_acl);
}

#[test]
fn overwrite_changes_nothing_outside_the_input_directory() {
    for (link_command, message) in [
        ("ln -s ../outside/b.js src/b.js", "is outside"),
        ("ln -s ../outside src/vendor", "is outside"),
        ("cp a.js src/b.js; ln -s ../outside/new.map src/b.js.map", "is outside"),
        ("ln outside/b.js src/b.js", "2 hard links"),
    ] {
        let workspace = Workspace::new();
        workspace
            .run_script(&format!("mkdir src outside; cp a.js src; cp a.js outside/b.js; {link_command}"));
        workspace.assert_fails("transpile src --out-dir src --overwrite --source-map", 1, message);
        assert!(workspace.read_file("src/a.js").starts_with(RESULT));
        if !link_command.contains("vendor") {
            workspace.assert_fails("cd src; transpile b.js -o b.js --overwrite --source-map", 2, message);
        }
        assert_eq!(workspace.run_script("ls -A outside; cat outside/b.js"), format!("b.js\n{SOURCE}"));
    }
}

#[test]
fn overwrite_follows_links_inside_the_input_directory() {
    let workspace = Workspace::new();
    workspace.run_script("mkdir src; cp a.js src; ln -s a.js src/b.js; ln -s src alias");
    workspace.run_script("transpile alias --out-dir alias --overwrite; transpile a.js -o a.js --overwrite");
    assert_eq!(workspace.run_script("cat a.js src/a.js src/b.js"), RESULT.repeat(3));
    assert!(workspace.get_metadata("src/b.js").is_symlink());
}

#[test]
fn a_linked_map_path_never_replaces_an_input() {
    let workspace = Workspace::new();
    workspace.run_script("mkdir dist; cp a.js b.js; ln -s ../b.js dist/a.js.map");
    workspace.assert_fails(
        "transpile a.js b.js --out-dir dist --source-map",
        2,
        "would replace the input b.js",
    );
    assert_eq!(workspace.read_file("b.js"), SOURCE);
}
