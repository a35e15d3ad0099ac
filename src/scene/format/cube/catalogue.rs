//! The arrays of a file, and their attributes.

use gdal::Dataset;
use gdal::cpl::CslStringList;
use gdal::errors::GdalError;
use gdal::raster::{GdalDataType, GdalType, Group, MDArray};
use itertools::Itertools;

use crate::ffi;
use crate::scene::format::Fault;
use crate::scene::format::number::Kind;

pub(super) struct Catalogue<'a> {
    dataset: &'a Dataset,
    pub arrays: Vec<Array>,
    /// The paths of those that GDAL lists and cannot open.
    pub unreadable: Vec<String>,
}

#[derive(Clone)]
pub(super) struct Array {
    /// Such as `/group/name`.
    pub path: String,
    /// The name and size of each.
    pub dimensions: Vec<(String, usize)>,
    pub is_numeric: bool,
    pub kind: Kind,
    /// What its numbers take up without compression.
    pub bytes: u64,
    pub unit: String,
    pub fill: Option<f64>,
}

impl Array {
    pub fn name(&self) -> &str {
        split(&self.path).1
    }

    pub fn group(&self) -> &str {
        split(&self.path).0
    }

    pub fn sizes(&self) -> impl Iterator<Item = usize> {
        self.dimensions.iter().map(|(_, size)| *size)
    }

    /// Its dimensions, not counting any of one step, such as a time, that come before the last two.
    pub fn axes(&self) -> impl Iterator<Item = usize> {
        let count = self.dimensions.len();
        (0..count).filter(move |&axis| axis + 2 >= count || self.dimensions[axis].1 != 1)
    }

    /// MATLAB stores a list as a table of one row or column.
    fn is_list_of(&self, size: usize) -> bool {
        self.sizes().contains(&size)
            && self.sizes().filter(|&n| n != 1).count() == usize::from(size != 1)
    }

    pub fn rank(&self) -> usize {
        self.axes().count()
    }
}

impl<'a> Catalogue<'a> {
    pub fn of(dataset: &'a Dataset) -> Result<Self, Fault> {
        let (mut arrays, mut unreadable) = (Vec::new(), Vec::new());
        let mut pending = vec![(String::new(), dataset.root_group()?)];
        while let Some((path, group)) = pending.pop() {
            for name in group.array_names(CslStringList::from_iter(["SHOW_ALL=YES"])) {
                let path = format!("{path}/{name}");
                match group.open_md_array(&name, CslStringList::new()) {
                    Ok(array) => arrays.push(describe(path, &array)?),
                    Err(_) => unreadable.push(path),
                }
            }
            for name in group.group_names(CslStringList::new()) {
                let inner = group.open_group(&name, CslStringList::new())?;
                pending.push((format!("{path}/{name}"), inner));
            }
        }
        Ok(Self { dataset, arrays, unreadable })
    }

    /// The array whose path ends so.
    pub fn find(&self, ending: &str) -> Option<&Array> {
        self.arrays.iter().find(|array| array.path.ends_with(ending))
    }

    /// The list of `size` numbers nearest to another array, whose name in lower case is wanted.
    pub fn list_near(
        &self,
        other: &Array,
        size: usize,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Option<&Array> {
        let lists = self.arrays.iter().filter(|a| a.is_numeric && a.is_list_of(size));
        let shared_groups = |list: &&Array| {
            let groups = list.group().split('/').zip(other.group().split('/'));
            groups.take_while(|(a, b)| a == b).count()
        };
        lists.filter(|list| is_wanted(&list.name().to_lowercase())).rev().max_by_key(shared_groups)
    }

    /// The list that has the name of one of an array's dimensions.
    pub fn coordinate(&self, array: &Array, axis: usize) -> Option<&Array> {
        let (dimension, size) = &array.dimensions[axis];
        self.list_near(array, *size, |name| name == dimension.to_lowercase())
    }

    /// All the numbers of an array.
    pub fn read<T: Copy + GdalType>(&self, array: &Array) -> Result<Vec<T>, Fault> {
        let (start, shape) = (vec![0; array.dimensions.len()], array.sizes().collect());
        with_array(self.dataset, &array.path, |array| array.read_as(start, shape))
    }

    /// The system that GDAL finds for an array by the CF conventions.
    pub fn system_wkt(&self, array: &Array) -> Option<String> {
        ffi::array_system(self.dataset, &array.path)?.to_wkt().ok()
    }

    /// An attribute of an array or group. The items of a list are joined by commas.
    pub fn text_of(&self, path: &str, key: &str) -> Option<String> {
        let attribute = match self.arrays.iter().any(|array| array.path == path) {
            true => with_array(self.dataset, path, |array| array.attribute(key)).ok()?,
            false => group_at(self.dataset, path).ok()?.attribute(key).ok()?,
        };
        Some(match attribute.datatype().class().is_numeric() {
            true => attribute.read_as_f64_array().iter().join(","),
            false => attribute.read_as_string_array().join(","),
        })
    }

    /// The numbers in an attribute, which may be written as text.
    pub fn numbers_of(&self, path: &str, key: &str) -> Vec<f64> {
        let text = self.text_of(path, key).unwrap_or_default();
        text.split([',', ' ']).filter_map(|item| item.parse().ok()).collect()
    }
}

fn describe(path: String, array: &MDArray) -> Result<Array, Fault> {
    let datatype = array.datatype();
    let is_numeric = datatype.class().is_numeric();
    let kind =
        is_numeric.then(|| GdalDataType::try_from(datatype.numeric_datatype()).ok()).flatten();
    let other_unit = || array.attribute("Units").map(|unit| unit.read_as_string()).ok();
    Ok(Array {
        path,
        dimensions: array.dimensions()?.iter().map(|d| (d.name(), d.size())).collect(),
        is_numeric,
        kind: kind.map_or(Kind::F32, Kind::of_gdal),
        bytes: kind.map_or(0, |kind| array.num_elements().saturating_mul(kind.bytes().into())),
        unit: Some(array.unit()).filter(|u| !u.is_empty()).or_else(other_unit).unwrap_or_default(),
        fill: is_numeric.then(|| array.no_data_value_as_double()).flatten(),
    })
}

/// Works on the array at a path such as `/group/name`.
pub(super) fn with_array<T>(
    dataset: &Dataset,
    path: &str,
    work: impl FnOnce(&MDArray) -> Result<T, GdalError>,
) -> Result<T, Fault> {
    let (group, name) = split(path);
    Ok(work(&group_at(dataset, group)?.open_md_array(name, CslStringList::new())?)?)
}

fn group_at<'a>(dataset: &'a Dataset, path: &str) -> Result<Group<'a>, GdalError> {
    let mut names = path.split('/').skip(1);
    names
        .try_fold(dataset.root_group()?, |group, name| group.open_group(name, CslStringList::new()))
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or_default()
}
