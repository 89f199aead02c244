use std::fs;
use std::path::Path;

use vicugna_table::{Error, Writer};

const TABLE: &str = "a,b\n1,\"x,y\"\n";

fn start(path: &Path) -> Result<Writer, Error> {
    let mut writer = Writer::create(path, &["a", "b"])?;
    writer.field(1)?;
    writer.field("x,y")?;
    writer.end_row()?;
    Ok(writer)
}

#[test]
fn only_a_complete_table_replaces_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.csv");
    let state = || (fs::read_to_string(&path).unwrap(), fs::read_dir(&folder).unwrap().count());
    fs::write(&path, "old").unwrap();

    drop(start(&path).unwrap());
    assert_eq!(state(), ("old".into(), 1));

    let mut open_row = start(&path).unwrap();
    open_row.field(2).unwrap();
    assert!(open_row.finish().unwrap_err().to_string().contains("line 3: the table is incomplete"));
    assert_eq!(state(), ("old".into(), 1));

    let mut short_row = start(&path).unwrap();
    assert!(short_row.end_row().unwrap_err().to_string().contains("2 fields and this row 0"));
    assert!(short_row.finish().is_err());
    assert_eq!(state(), ("old".into(), 1));

    start(&path).unwrap().finish().unwrap();
    assert_eq!(state(), (TABLE.into(), 1));
}

#[test]
fn an_unfinished_table_is_not_in_the_folder() {
    let folder = tempfile::tempdir().unwrap();
    let _writer = start(&folder.path().join("t.csv")).unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn a_gz_name_is_gzipped() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.csv.gz");
    start(&path).unwrap().finish().unwrap();
    let unpacked = flate2::read::GzDecoder::new(fs::File::open(&path).unwrap());
    assert_eq!(std::io::read_to_string(unpacked).unwrap(), TABLE);

    let mut reader = vicugna_table::Reader::open(&path, &["b"]).unwrap();
    assert_eq!(reader.next_row().unwrap().unwrap().text(0), "x,y");
}

#[test]
fn a_bad_path_fails_at_the_start() {
    let folder = tempfile::tempdir().unwrap();
    for path in
        [folder.path().join("absent/t.csv"), folder.path().join("new/"), folder.path().into()]
    {
        let message = start(&path).unwrap_err().to_string();
        assert!(message.starts_with(&format!("cannot write {}: ", path.display())), "{message}");
    }
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
    use std::process::Command;

    use super::*;

    #[test]
    fn permissions_are_ordinary_or_kept() {
        let folder = tempfile::tempdir().unwrap();
        let (path, plain) = (folder.path().join("t.csv"), folder.path().join("plain"));
        let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        fs::write(&plain, "").unwrap();
        start(&path).unwrap().finish().unwrap();
        assert_eq!(mode(&path), mode(&plain));

        fs::set_permissions(&path, fs::Permissions::from_mode(0o646)).unwrap();
        start(&path).unwrap().finish().unwrap();
        assert_eq!(mode(&path), 0o646);

        fs::set_permissions(&path, fs::Permissions::from_mode(0o444)).unwrap();
        assert!(start(&path).unwrap_err().to_string().contains("read-only"));
    }

    #[test]
    fn a_link_stays_and_its_target_is_written() {
        let folder = tempfile::tempdir().unwrap();
        let (link, target) = (folder.path().join("link"), folder.path().join("t.csv"));
        symlink("t.csv", &link).unwrap();
        for _dangling_then_not in 0..2 {
            start(&link).unwrap().finish().unwrap();
            assert!(link.is_symlink());
            assert_eq!(fs::read_to_string(&target).unwrap(), TABLE);
            fs::write(&target, "old").unwrap();
        }
    }

    #[test]
    fn a_fifo_is_written_and_read_directly() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("fifo");
        assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
        std::thread::scope(|scope| {
            scope.spawn(|| start(&path).unwrap().finish().unwrap());
            let mut reader = vicugna_table::Reader::open(&path, &["b"]).unwrap();
            assert_eq!(reader.next_row().unwrap().unwrap().text(0), "x,y");
            assert!(reader.next_row().unwrap().is_none());
        });
        assert!(fs::metadata(&path).unwrap().file_type().is_fifo());
    }

    #[test]
    fn a_descriptor_redirected_to_a_file_is_not_renamed_over() {
        use std::os::fd::AsRawFd;
        let file = tempfile::NamedTempFile::new().unwrap();
        let path = format!("/dev/fd/{}", file.as_raw_fd());
        start(path.as_ref()).unwrap().finish().unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), TABLE);
    }
}
