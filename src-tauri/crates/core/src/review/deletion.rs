//! Deleting an audit with what cannot do without it. The record keeps a row for each.

use std::path::Path;

use evenhand_error::Result;
use serde::Serialize;
use ts_rs::TS;

use super::record::{AuditRecord, record_of};
use crate::base::{count, day, now};
use crate::project::Store;

#[derive(Debug, Clone, Serialize, TS)]
pub struct Deletion {
    /// The audit, and those that judged its responses again.
    pub audits: Vec<i64>,
    pub studies: Vec<i64>,
    /// A line for each thing that goes with it.
    pub goes: Vec<String>,
    pub stays: Vec<String>,
}

impl Deletion {
    pub(crate) async fn plan(store: &Store, audit: i64) -> Result<Self> {
        let audits =
            [vec![store.audit(audit).await?.id], store.audits_of_responses(audit).await?].concat();
        let (mut studies, mut goes, mut stays) = (Vec::new(), Vec::new(), Vec::new());
        for &id in &audits {
            if id != audit {
                goes.push(format!(
                    "Audit {id}, “{}”, which judged its responses again.",
                    store.audit(id).await?.title
                ));
            }
            for study in
                store.studies().await?.iter().filter(|study| study.design.audit() == Some(id))
            {
                let answers = count(store.study_records(study.id).await?.answers().len(), "answer");
                goes.push(format!(
                    "Study {}, “{}”, with {answers} from people and their pay records.",
                    study.id, study.design.title
                ));
                studies.push(study.id);
            }
            let stars = store.stars(id).await?.len();
            goes.extend((stars > 0).then(|| {
                format!("{} of audit {id}, and any notes on them.", count(stars, "starred pair"))
            }));
            for subject in store.memo_subjects(id).await? {
                let signed = store.sign_offs(&subject).await?.pop();
                let signed = signed.map(|it| {
                    format!(", which {} signed off on {}", it.signer, day(&it.signed_at))
                });
                let line = format!("The memo on {subject}{}.", signed.unwrap_or_default());
                goes.extend((!goes.contains(&line)).then_some(line));
            }
        }
        goes.push("Any backup that Evenhand made of this project before an upgrade.".into());
        for id in store.audits_built_on(&audits).await? {
            stays.push(format!(
                "Audit {id}, “{}”, which was made from it. It has its own results, and its own copy of any replies that it used.",
                store.audit(id).await?.title
            ));
        }
        stays.push("The prompts or paired texts that it used.".into());
        stays.push("Its row in the record, with its dates, models, verdicts and sign-offs.".into());
        Ok(Self { audits, studies, goes, stays })
    }

    /// What depends on an audit goes before it, so a deletion that is cut short leaves nothing broken.
    pub(crate) async fn carry_out(&self, store: &Store, home: &Path) -> Result<()> {
        let _claims = self
            .audits
            .iter()
            .map(|audit| store.claim(home, *audit))
            .collect::<Result<Vec<_>>>()?;
        let mut entries = Vec::new();
        for &audit in self.audits.iter().rev() {
            entries.push(AuditRecord { deleted_at: Some(now()), ..record_of(store, audit).await? });
        }
        for &study in &self.studies {
            store.delete_study(study).await?;
        }
        for entry in &entries {
            store.delete_audit(entry).await?;
        }
        store.scrub().await
    }
}
