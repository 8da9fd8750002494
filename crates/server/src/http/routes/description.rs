//! What `/openapi.json` says of every route alike.

use serde_json::{Value, json};
use utoipa::openapi::OpenApi;
use utoipa::{PartialSchema, ToSchema};

use super::shapes;
use crate::limits;
use crate::refusal::Refusal;

pub fn complete(mut api: OpenApi, has_token: bool) -> String {
    let components = api.components.get_or_insert_default();
    components.schemas.insert(Refusal::name().into(), Refusal::schema());
    let mut api = json!(api);
    api["info"] = json!({
        "title": "driftline",
        "version": driftline::VERSION,
        "description": "Score events now, and learn when their labels come.",
    });
    for (name, schema) in shapes::schemas() {
        api["components"]["schemas"][name] = schema;
    }
    api["components"]["securitySchemes"] = json!({"token": {"type": "http", "scheme": "bearer"}});
    let refusal = |description: &str| {
        let schema = json!({"$ref": "#/components/schemas/Refusal"});
        json!({"description": description, "content": {"application/json": {"schema": schema}}})
    };
    let pattern = format!("^[A-Za-z0-9][A-Za-z0-9_.-]{{0,{}}}$", limits::NAME_BYTES - 1);
    let name = json!({
        "name": "name", "in": "path", "required": true, "example": "shop",
        "schema": {"type": "string", "pattern": pattern},
    });
    for (path, item) in members(&mut api["paths"]).filter(|(path, _)| *path != "/healthz") {
        for (_, operation) in members(item) {
            operation["responses"]["4XX"] = refusal("The request is at fault, and changed nothing");
            operation["responses"]["503"] = refusal("The disk or a queue is full; retry");
            operation["security"] = if has_token { json!([{"token": []}]) } else { json!([]) };
        }
        if path.contains("{name}") {
            item["parameters"] = json!([name]);
        }
    }
    api.to_string()
}

fn members(object: &mut Value) -> impl Iterator<Item = (&String, &mut Value)> {
    object.as_object_mut().into_iter().flatten()
}
