//! What a crate of types and a crate of handlers would hold, for a test in another crate to serve.

toolroute::catalog!(pub mod catalog = "files");

/// Handlers that take the generated types, and know nothing of the router.
pub mod folders {
    use axum::Json;
    use axum::extract::State;
    use toolroute::Input;

    use super::catalog;

    /// A folder's listing.
    #[derive(serde::Serialize, schemars::JsonSchema)]
    pub struct Folder {
        path: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        owner: Option<String>,
    }

    /// Lists a folder below the root that the state names.
    pub async fn browse(
        State(root): State<String>,
        Input(folder): Input<catalog::Browse>,
    ) -> Json<Folder> {
        Json(Folder {
            path: format!("{root}/{}", folder.path),
            owner: None,
        })
    }

    /// Answers with the file's new name.
    pub async fn rename(Input(file): Input<catalog::Rename>) -> String {
        file.name
    }
}
