//! No file makes Outcrop reach the network. The only address here is the test's own listener.

use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;

use outcrop::geo::Grid;
use outcrop::scene::{Image, write_layers};

use super::{assert_fails, read_all, strip_of};

fn vrt(source: &str) -> String {
    format!(
        "<VRTDataset rasterXSize='2' rasterYSize='2'><VRTRasterBand dataType='Byte' band='1'>\
         <SimpleSource><SourceFilename relativeToVRT='1'>{source}</SourceFilename></SimpleSource>\
         </VRTRasterBand></VRTDataset>"
    )
}

#[test]
fn only_local_files_open() {
    let (folder, listener) =
        (tempfile::tempdir().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}/scene.tif", listener.local_addr().unwrap());
    let open = |name: &str, text: String| {
        fs::write(folder.path().join(name), text).unwrap();
        Image::open(folder.path().join(name))
    };
    for remote in [url.clone(), format!("/vsicurl/{url}")] {
        assert_fails(Image::open(&remote), &["not a local file"]);
        assert_fails(open("inner.vrt", vrt(&remote)), &[&remote, "not a local file"]);
        assert_fails(open("outer.vrt", vrt("inner.vrt")), &["inner.vrt", "not a local file"]);
    }
    let service = format!("<GDAL_WMTS><GetCapabilitiesUrl>{url}</GetCapabilitiesUrl></GDAL_WMTS>");
    assert_fails(open("service.xml", service), &["not a raster"]);
    // A label or sidecar hands its names straight to GDAL.
    for prefix in ["/vsicurl/", "/vsicurl_streaming/", "/vsicurl?url="] {
        assert!(gdal::Dataset::open(format!("{prefix}{url}")).is_err());
    }
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);

    let (grid, nines) = (Grid::plain(2, 2), strip_of(1, |_, _, _| 9.0));
    write_layers(folder.path().join("near.tif"), &grid, &[String::new()], &nines).unwrap();
    assert_eq!(read_all(&open("near.vrt", vrt("near.tif")).unwrap()), nines(grid.bounds()));
}
