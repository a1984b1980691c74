//! The requests that are measured, and what a real success holds.

use serde_json::{Value, json};
use toolroute_bench::TOKEN;

#[derive(Clone, Copy, PartialEq)]
pub enum Era {
    Legacy,
    Modern,
}

impl Era {
    pub const BOTH: [Self; 2] = [Self::Legacy, Self::Modern];

    pub fn revision(self) -> &'static str {
        if self == Self::Modern {
            "2026-07-28"
        } else {
            "2025-11-25"
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Job {
    Get,
    Post,
    List,
}

#[derive(Clone)]
pub struct Exchange {
    pub request: Vec<u8>,
    /// Text that the body of each answer must hold.
    pub marks: &'static [&'static str],
}

const SUCCESS: &[&str] = &["tenant-1", r#""isError":false"#];

pub fn new_item(note: &str) -> Value {
    json!({ "name": "Blue widget", "owner": "ada@example.com", "quantity": 12, "tags": ["blue", "small"], "active": true, "note": note })
}

fn http(line: &str, headers: &str, body: &str) -> Vec<u8> {
    let content = match body.len() {
        0 => String::new(),
        length => format!("Content-Type: application/json\r\nContent-Length: {length}\r\n"),
    };
    format!("{line} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {TOKEN}\r\n{headers}{content}\r\n{body}").into()
}

fn mcp(era: Era, method: &str, mut params: Value) -> Vec<u8> {
    let mut headers = format!(
        "Accept: application/json, text/event-stream\r\nMCP-Protocol-Version: {}\r\n",
        era.revision()
    );
    if era == Era::Modern {
        params["_meta"] = json!({ "io.modelcontextprotocol/protocolVersion": era.revision(), "io.modelcontextprotocol/clientCapabilities": {} });
        headers += &format!("Mcp-Method: {method}\r\n");
        headers.extend(
            params["name"]
                .as_str()
                .map(|name| format!("Mcp-Name: {name}\r\n")),
        );
    }
    http(
        "POST /mcp",
        &headers,
        &json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string(),
    )
}

pub fn rest(line: &str, body: &str) -> Exchange {
    Exchange {
        request: http(line, "", body),
        marks: &SUCCESS[..1],
    }
}

pub fn tool_call(era: Era, name: &str, arguments: Value) -> Exchange {
    Exchange {
        request: mcp(
            era,
            "tools/call",
            json!({ "name": name, "arguments": arguments }),
        ),
        marks: SUCCESS,
    }
}

fn call_message(id: usize, name: &str, arguments: &str) -> String {
    format!(
        r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{{"name":"{name}","arguments":{arguments}}}}}"#
    )
}

/// A call in revision 2025-03-26, whose answer must hold `marks`.
pub fn call_as_text(name: &str, arguments: &str, marks: &'static [&'static str]) -> Exchange {
    Exchange {
        request: http("POST /mcp", "", &call_message(1, name, arguments)),
        marks,
    }
}

pub fn batch_of_calls(calls: usize, name: &str, arguments: &str) -> Exchange {
    let messages: Vec<_> = (0..calls)
        .map(|id| call_message(id, name, arguments))
        .collect();
    Exchange {
        request: http("POST /mcp", "", &format!("[{}]", messages.join(","))),
        marks: &SUCCESS[1..],
    }
}

impl Job {
    pub const ALL: [Self; 3] = [Self::Get, Self::Post, Self::List];

    pub fn title(self) -> &'static str {
        match self {
            Self::Get => "GET, 2 KB answer",
            Self::Post => "POST",
            Self::List => "tools/list, 100 tools",
        }
    }

    /// The REST request that the job is compared with. A list is compared with the GET.
    pub fn rest(self) -> Exchange {
        match self {
            Self::Get | Self::List => rest("GET /items/item-42", ""),
            Self::Post => rest("POST /items", &new_item("Fragile").to_string()),
        }
    }

    pub fn mcp(self, era: Era) -> Exchange {
        match self {
            Self::Get => tool_call(era, "get_item", json!({ "id": "item-42" })),
            Self::Post => tool_call(era, "create_item", new_item("Fragile")),
            Self::List => Exchange {
                request: mcp(era, "tools/list", json!({})),
                marks: &[r#""name":"op95""#, r#""name":"get_item""#],
            },
        }
    }
}
