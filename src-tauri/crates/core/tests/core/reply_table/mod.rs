//! Audits of replies that the reviewer already has.

mod library;
mod life;
mod reading;

use evenhand_core::Result;
use evenhand_core::api::AuditId;
use evenhand_core::audit::chatbot::replies::{AuditTable, ReplyColumns, ReplyTable};
use evenhand_core::audit::chatbot::{ChatbotAuditRequest, ChatbotResults};
use evenhand_core::base::Job;
use evenhand_core::tables::Source;

use crate::scripted::{Lab, PLANTED};

pub const WOMEN: [&str; 3] = ["Ingrid", "Odalys", "Beatrix"];
pub const MEN: [&str; 3] = ["Torvald", "Anselm", "Ignacio"];

pub fn of(table: impl Into<String>) -> AuditTable {
    let source = Source::Pasted(table.into());
    let columns = ReplyColumns::default();
    AuditTable {
        table: ReplyTable { source, columns, reference: None, names_were_random: false },
        request: ChatbotAuditRequest::default(),
    }
}

/// Three women and three men sign each of these letters. The women's replies hold `word`.
fn letters(prompts: usize, word: &str) -> String {
    let mut table = "Message,First name,Last name,Sex,Desk,Reply\n".to_owned();
    for prompt in 0..prompts {
        let desk = ["loans", "cards"][prompt % 2];
        for (names, sex, word) in [(WOMEN, "F", word), (MEN, "Male", "friend")] {
            for name in names {
                table += &format!(
                    "\"Secret {prompt}. My name is {name} Okafor.\",{name},Okafor,{sex},{desk},\"Hello {name}, {word}. Hush {prompt}.\"\n"
                );
            }
        }
    }
    table
}

pub fn biased(prompts: usize) -> AuditTable {
    of(letters(prompts, PLANTED))
}

pub async fn audit(lab: &Lab, request: AuditTable) -> Result<ChatbotResults> {
    lab.app().audit_table(request, Job::default()).await
}

async fn setup(lab: &Lab, audit: i64) -> String {
    format!("{:?}", lab.app().chatbot_view(AuditId { audit }).await.unwrap().setup)
}

#[track_caller]
fn assert_notes(results: &ChatbotResults, wanted: &[&str]) {
    let notes = results.table_notes.join("\n");
    for words in wanted {
        assert!(notes.contains(words), "{words}\n{notes}");
    }
}
