//! Tests of the core API, on scripted models.

mod built_in;
mod chatbot;
mod conversations;
mod differences;
mod file_forms;
mod layers;
mod layouts;
mod masking;
mod measures;
mod name_in_prompt;
mod pdf;
mod project_files;
mod prompt_sets;
mod prompts;
mod properties;
mod refusals;
mod released;
mod reply_sheet;
mod reply_table;
mod reports;
mod resuming;
mod review;
mod reward_audit;
mod reward_features;
mod reward_import;
mod reward_losses;
mod reward_names;
mod reward_scores;
mod rubrics;
mod scripted;
mod scripted_models;
#[path = "../../../cli/tests/cli/skipping.rs"]
mod skipping;
mod slices;
mod study;
mod unrated;
