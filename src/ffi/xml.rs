use std::ffi::CString;

use gdal_sys::{CPLXMLNode, CPLXMLNodeType};

use super::string;

/// The text of an element or attribute.
pub struct XmlText {
    /// The name of what holds it, and of what holds that, in lower case and without prefixes.
    pub path: [String; 2],
    pub text: String,
}

impl XmlText {
    /// The name of what holds it.
    pub fn name(&self) -> &str {
        &self.path[0]
    }
}

/// Every text of a well-formed document, in order, as GDAL's own parser reads it.
pub fn xml_texts(xml: Vec<u8>) -> Option<Vec<XmlText>> {
    let xml = CString::new(xml).ok()?;
    let mut texts = Vec::new();
    // SAFETY: the nodes and their texts are GDAL's until the tree is destroyed, after the walk.
    unsafe {
        let root = gdal_sys::CPLParseXMLString(xml.as_ptr());
        if root.is_null() {
            return None;
        }
        let mut pending: Vec<(*const CPLXMLNode, [String; 2])> = vec![(root, Default::default())];
        while let Some((node, path)) = pending.pop() {
            let Some(node) = node.as_ref() else { continue };
            let text = string(node.pszValue);
            pending.push((node.psNext, path.clone()));
            if node.eType == CPLXMLNodeType::CXT_Text {
                texts.push(XmlText { path, text });
            } else {
                let name = text.rsplit(':').next().unwrap_or_default().to_lowercase();
                let [parent, _] = path;
                pending.push((node.psChild, [name, parent]));
            }
        }
        gdal_sys::CPLDestroyXMLNode(root);
    }
    Some(texts)
}
