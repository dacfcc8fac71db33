//! One statement on the project, with its values, whose errors a user can act on.

use evenhand_error::Result;
use serde::de::DeserializeOwned;
use sqlx::sqlite::{SqliteArguments, SqliteRow};
use sqlx::{Decode, Encode, FromRow, Row, SqlSafeStr, Sqlite, SqliteConnection, Type};

use super::{InProject, Store};

type Statement = sqlx::query::Query<'static, Sqlite, SqliteArguments>;

/// A tuple with a value for each `?`.
pub(crate) trait Values {
    fn bind_to(self, statement: Statement) -> Statement;
}

macro_rules! values {
    () => {
        impl Values for () {
            fn bind_to(self, statement: Statement) -> Statement { statement }
        }
    };
    ($first:ident $($rest:ident)*) => {
        impl<'a, $first: Encode<'a, Sqlite> + Type<Sqlite>, $($rest),*> Values for ($first, $($rest,)*)
        where ($($rest,)*): Values {
            #[allow(non_snake_case)]
            fn bind_to(self, statement: Statement) -> Statement {
                let ($first, $($rest,)*) = self;
                ($($rest,)*).bind_to(statement.bind($first))
            }
        }
        values!($($rest)*);
    };
}
values!(A B C D E F G H I J K L);

pub(crate) struct Query<'a> {
    store: &'a Store,
    statement: Statement,
    transaction: Option<&'a mut SqliteConnection>,
}

impl Store {
    pub(crate) fn query(&self, sql: impl SqlSafeStr, values: impl Values) -> Query<'_> {
        Query { store: self, statement: values.bind_to(sqlx::query(sql)), transaction: None }
    }
}

impl<'a> Query<'a> {
    pub fn within(self, transaction: &'a mut SqliteConnection) -> Self {
        Self { transaction: Some(transaction), ..self }
    }

    pub async fn run(self) -> Result<()> {
        self.each(|_| Ok(())).await.map(drop)
    }

    pub async fn rows<T: for<'r> FromRow<'r, SqliteRow>>(self) -> Result<Vec<T>> {
        self.each(|row| T::from_row(row)).await
    }

    pub async fn column<T: for<'r> Decode<'r, Sqlite> + Type<Sqlite>>(self) -> Result<Vec<T>> {
        self.each(|row| row.try_get(0)).await
    }

    /// Of a statement that always gives one.
    pub async fn value<T: for<'r> Decode<'r, Sqlite> + Type<Sqlite>>(self) -> Result<T> {
        let store = self.store;
        self.column().await?.pop().ok_or(sqlx::Error::RowNotFound).in_project(store)
    }

    /// A column of JSON, without its nulls.
    pub async fn parsed<T: DeserializeOwned>(self) -> Result<Vec<T>> {
        let (store, column) = (self.store, self.column::<Option<String>>().await?);
        column.iter().flatten().map(|json| store.parse(json)).collect()
    }

    /// Of a statement that gives one JSON list.
    pub async fn list<T: DeserializeOwned>(self) -> Result<Vec<T>> {
        Ok(self.parsed().await?.pop().unwrap_or_default())
    }

    async fn each<T>(self, read: impl Fn(&SqliteRow) -> sqlx::Result<T>) -> Result<Vec<T>> {
        let rows = match self.transaction {
            Some(transaction) => self.statement.fetch_all(transaction).await,
            None => self.statement.fetch_all(&self.store.pool).await,
        };
        rows.and_then(|rows| rows.iter().map(read).collect()).in_project(self.store)
    }
}
