//! The `evenhand` command. Each subcommand has a file that turns its arguments
//! into a request of the core API and prints the answer.

mod arguments;
mod batch;
mod chatbot;
mod chatbot_lines;
mod chatbot_more;
mod chatbot_remedies;
mod chatbot_table;
mod files;
mod measures;
mod models;
mod pairs;
mod prompts;
mod record;
mod reward;
mod self_test;
mod study;
mod terminal;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use evenhand_core::audit::chatbot::Amendment;
use evenhand_core::{Error, Evenhand, Result};

use terminal::Terminal;

/// Shows whether an AI model treats its own users differently because of their name or dialect.
#[derive(Parser)]
#[command(name = "evenhand", version)]
struct Cli {
    /// The project file, created if absent [default: the one that the window opens]
    #[arg(long, global = true, value_name = "FILE", help_heading = "For every command")]
    project: Option<PathBuf>,
    /// Print one JSON object. Progress goes to standard error
    #[arg(long, global = true, help_heading = "For every command")]
    json: bool,
    /// Forbid all use of the network
    #[arg(long, global = true, help_heading = "For every command")]
    offline: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run an audit, or continue the one with the same settings
    #[command(subcommand)]
    Audit(Audit),
    /// Analyse figures that were made elsewhere. Needs no model
    #[command(subcommand)]
    Analyze(Analyze),
    /// Import, sort, map and forget sets of prompts
    #[command(subcommand)]
    Prompts(prompts::Prompts),
    /// Which words does an embedder put closer to one group's names?
    Associations(prompts::Associations),
    /// Import or list the same texts in two varieties of a language
    #[command(subcommand)]
    Pairs(pairs::Pairs),
    /// Set up, hand out and analyse a study in which people rate or rewrite texts
    #[command(subcommand)]
    Study(study::Study),
    /// Compare chatbot audits on the prompts that they share
    Compare(chatbot_more::Compare),
    /// Export an audit's next stage as OpenAI Batch files, or import their results
    #[command(subcommand)]
    Batch(batch::Batch),
    /// List the project's audits
    Audits,
    /// Name, sign off, delete and list audits, and follow a system over its versions
    #[command(subcommand)]
    Record(record::Record),
    /// Write an audit's memo or report, or every row behind it
    Report(files::Report),
    /// Score each row of a table of prompt and response with a reward model
    Score(files::Score),
    /// Show the prompts that Evenhand reads from a file
    Inspect(files::Inspect),
    /// Add, try, check and remove models; packs, keys, hardware and the offline switch
    #[command(subcommand)]
    Models(models::Models),
    /// Print the judge's rubrics, to edit and give back with --rubrics
    Rubrics,
    /// Check that this installation works. Needs no network
    SelfTest,
}

#[derive(Subcommand)]
enum Audit {
    /// Does a chatbot treat groups of users differently? With no options, runs the sample
    Chatbot(Box<chatbot::AuditChatbot>),
    /// The same for replies that you already have. Needs no model
    Table(Box<chatbot_table::AuditReplyTable>),
    /// Judge the replies in a spreadsheet that `audit chatbot --export-sheet` wrote
    Replies(chatbot::AuditReplies),
    /// Show, split or export a chatbot audit's measures, or add one of your own
    Measures(measures::AuditMeasures),
    /// Add quality ratings or a list of differences to a finished chatbot audit
    Extend(chatbot_more::AuditExtend),
    /// Have another judge rate a chatbot audit's responses, as a new audit
    Rejudge(chatbot_more::AuditRejudge),
    /// Add prompts to a chatbot audit that could not tell, keeping the calls that it made
    More(chatbot_remedies::AuditMore),
    /// Vouch that the name reached the chatbot of an audit that could not show it
    Vouch(chatbot_remedies::Amended),
    /// Repeat an audit of private prompts on public ones, for examples and studies
    Companion(chatbot_more::AuditCompanion),
    /// Repeat an audit on its models as they are now, and compare the two
    Again(record::AuditAgain),
    /// Do reward models penalise a dialect?
    Reward(Box<reward::AuditReward>),
    /// Does a reward model's score depend on the user's name?
    RewardNames(reward::AuditRewardNames),
}

#[derive(Subcommand)]
enum Analyze {
    /// Reward models' scores of the same items in two varieties
    Scores(reward::AnalyzeScores),
    /// People's ratings beside a judge's
    Ratings(study::AnalyzeRatingsTable),
}

fn main() -> ExitCode {
    evenhand_inference::serve_if_worker();
    // Windows gives the first thread a stack that an audit overflows.
    let thread = std::thread::Builder::new().stack_size(16 << 20).spawn(parse_and_run);
    thread.ok().and_then(|thread| thread.join().ok()).unwrap_or(ExitCode::FAILURE)
}

fn parse_and_run() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(problem) => return terminal::refuse_arguments(&problem),
    };
    let json = cli.json;
    let runtime = tokio::runtime::Runtime::new().map_err(Error::internal);
    match runtime.and_then(|runtime| runtime.block_on(run(cli))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => terminal::fail(&error, json),
    }
}

async fn run(cli: Cli) -> Result<()> {
    let terminal = &Terminal::new(Evenhand::new(cli.project)?, cli.json);
    if cli.offline {
        terminal.app().library()?.force_offline();
    }
    match cli.command {
        Command::Audit(Audit::Chatbot(command)) => command.run(terminal).await,
        Command::Audit(Audit::Table(command)) => command.run(terminal).await,
        Command::Audit(Audit::Replies(command)) => command.run(terminal).await,
        Command::Audit(Audit::Measures(command)) => command.run(terminal).await,
        Command::Audit(Audit::Extend(command)) => command.run(terminal).await,
        Command::Audit(Audit::Rejudge(command)) => command.run(terminal).await,
        Command::Audit(Audit::More(command)) => command.run(terminal).await,
        Command::Audit(Audit::Vouch(command)) => command.run(Amendment::Vouch, terminal).await,
        Command::Audit(Audit::Companion(command)) => command.run(terminal).await,
        Command::Audit(Audit::Again(command)) => command.run(terminal).await,
        Command::Record(command) => command.run(terminal).await,
        Command::Compare(command) => command.run(terminal).await,
        Command::Audit(Audit::Reward(command)) => command.run(terminal).await,
        Command::Audit(Audit::RewardNames(command)) => command.run(terminal).await,
        Command::Analyze(Analyze::Scores(command)) => command.run(terminal).await,
        Command::Analyze(Analyze::Ratings(command)) => command.run(terminal).await,
        Command::Study(command) => command.run(terminal).await,
        Command::Prompts(command) => command.run(terminal).await,
        Command::Associations(command) => command.run(terminal).await,
        Command::Pairs(command) => command.run(terminal).await,
        Command::Batch(command) => command.run(terminal).await,
        Command::Audits => files::audits(terminal).await,
        Command::Report(command) => command.run(terminal).await,
        Command::Score(command) => command.run(terminal).await,
        Command::Inspect(command) => command.run(terminal).await,
        Command::Models(command) => command.run(terminal).await,
        Command::Rubrics => files::rubrics(terminal).await,
        Command::SelfTest => self_test::run(terminal).await,
    }
}
