//! Features as the fields of structs. Code reads them by name, and the trees read the same memory
//! as a flat row.

use bytemuck::Pod;

/// One feature, or a struct of features.
pub trait FeatureGroup: Pod {
    /// How many features it holds.
    const WIDTH: usize = size_of::<Self>() / size_of::<f32>();

    /// Appends the name of each feature, as a path of fields that starts with `path`.
    fn push_names(path: &str, names: &mut Vec<String>);

    /// Names such as `usage.plural`, in the order of the row.
    fn names() -> Vec<String> {
        let mut names = Vec::with_capacity(Self::WIDTH);
        Self::push_names("", &mut names);
        names
    }

    fn as_row(&self) -> &[f32] {
        Self::as_rows(std::slice::from_ref(self))
    }

    /// The rows, end to end.
    fn as_rows(groups: &[Self]) -> &[f32] {
        bytemuck::cast_slice(groups)
    }
}

impl FeatureGroup for f32 {
    fn push_names(path: &str, names: &mut Vec<String>) {
        names.push(path.trim_start_matches('.').to_owned());
    }
}

/// Declares a struct whose fields are features or other groups. The fields' names and order are
/// part of every model file, so a change to either needs new models.
macro_rules! feature_group {
    ($(#[$meta:meta])* pub struct $group:ident { $($(#[$field_meta:meta])* pub $field:ident: $type:ty,)* }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub struct $group {
            $($(#[$field_meta])* pub $field: $type,)*
        }

        impl FeatureGroup for $group {
            fn push_names(path: &str, names: &mut Vec<String>) {
                $(<$type>::push_names(&format!("{path}.{}", stringify!($field)), names);)*
            }
        }
    };
}

pub(in super::super) use feature_group;
