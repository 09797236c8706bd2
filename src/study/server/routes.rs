//! The requests that the server answers. No path is ever taken from one, and none gives out an answer.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Path, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use super::register::{Participant, Register, locked};
use super::screen::Screen;
use crate::formats;
use crate::study::log::{Entry, Timing};
use crate::study::stimulus;

const PAGE: &str = include_str!("../../../web/src/study/page.html");
const STYLE: &str = include_str!("../../../web/src/study/study.css");
const SCRIPT: &str = include_str!("../../../web/dist/study.js");
const LARGEST_BODY: usize = 8 << 10;
const LONGEST_COMMENT: usize = 1000;

type Shared = State<Arc<Register>>;

struct Refusal(StatusCode, &'static str);

const UNKNOWN: Refusal = Refusal(StatusCode::UNAUTHORIZED, "This browser has not joined the study.");
const NOT_CURRENT: Refusal = Refusal(StatusCode::CONFLICT, "That is not the current trial.");
const FAILED: Refusal =
    Refusal(StatusCode::INTERNAL_SERVER_ERROR, "The server failed. Please tell the researcher.");

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, self.1).into_response()
    }
}

/// A file's name could tell a condition, so only the researcher's terminal gets the cause.
impl From<formats::Error> for Refusal {
    fn from(error: formats::Error) -> Self {
        tracing::warn!("{error}");
        FAILED
    }
}

pub(super) fn router(register: Arc<Register>, is_loopback: bool) -> Router {
    Router::new()
        .route("/", get(Html(PAGE)))
        .route("/study.css", get(([(header::CONTENT_TYPE, "text/css")], STYLE)))
        .route("/study.js", get(([(header::CONTENT_TYPE, "text/javascript")], SCRIPT)))
        .route("/api/study", get(describe))
        .route("/api/join", post(join))
        .route("/api/trial", get(trial))
        .route("/api/stimulus/{trial}/{place}", get(pixels))
        .route("/api/answer", post(answer))
        .route("/api/comment", post(comment))
        .layer(DefaultBodyLimit::max(LARGEST_BODY))
        .layer(middleware::from_fn_with_state(is_loopback, guard))
        .with_state(register)
}

/// Another site can make a browser reach the loopback address under that site's own name.
fn names_this_machine(headers: &HeaderMap) -> bool {
    let authority = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    authority.is_some_and(|it| {
        it.host() == "localhost" || it.host().trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
    })
}

async fn guard(State(is_loopback): State<bool>, request: Request, next: Next) -> Response {
    let length =
        request.headers().get(header::CONTENT_LENGTH).and_then(|it| it.to_str().ok()?.parse::<u64>().ok());
    let mut response = if is_loopback && !names_this_machine(request.headers()) {
        Refusal(StatusCode::MISDIRECTED_REQUEST, "Use the address that the server printed.").into_response()
    } else if length > Some(LARGEST_BODY as u64) {
        Refusal(StatusCode::PAYLOAD_TOO_LARGE, "A request may have at most 8 KiB.").into_response()
    } else {
        next.run(request).await
    };
    let policy = "default-src 'self'; img-src data:; frame-ancestors 'none'";
    response.headers_mut().extend([
        (header::CACHE_CONTROL, HeaderValue::from_static("no-store")),
        (header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(policy)),
        (header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
    ]);
    response
}

/// For work that waits on the disk, which must not hold up other participants.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    tokio::task::spawn_blocking(work).await.unwrap_or(Err(FAILED))
}

/// Acts on the participant whose token a request bears.
async fn as_participant<T: Send + 'static>(
    register: &Register,
    headers: &HeaderMap,
    act: impl FnOnce(&mut Participant) -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    let token =
        headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
    let participant = token.and_then(|token| register.find(token)).ok_or(UNKNOWN)?;
    blocking(move || act(&mut locked(&participant))).await
}

async fn describe(State(register): Shared) -> Json<Value> {
    Json(json!({"title": register.study.title, "consent": register.study.consent}))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Joining {
    consents: bool,
}

async fn join(State(register): Shared, Json(joining): Json<Joining>) -> Result<Json<Value>, Refusal> {
    if !joining.consents {
        return Err(Refusal(StatusCode::FORBIDDEN, "Taking part needs your consent."));
    }
    let start = blocking(move || Ok(register.enrol()?)).await?;
    let start = start.ok_or(Refusal(StatusCode::FORBIDDEN, "The study is full."))?;
    Ok(Json(json!({"token": start.token})))
}

async fn trial(State(register): Shared, headers: HeaderMap) -> Result<Json<Screen>, Refusal> {
    as_participant(&register, &headers, |participant| Ok(Json(Screen::of(participant)))).await
}

#[derive(Deserialize)]
struct Slot {
    trial: usize,
    place: usize,
}

async fn pixels(
    State(register): Shared,
    Path(slot): Path<Slot>,
    headers: HeaderMap,
) -> Result<Vec<u8>, Refusal> {
    let name = as_participant(&register, &headers, move |Participant { session, .. }| {
        let trial = session.current.as_ref().filter(|_| session.answered == slot.trial).ok_or(NOT_CURRENT)?;
        let name = trial.shown.iter().chain(&trial.options).nth(slot.place);
        name.cloned().ok_or(Refusal(StatusCode::NOT_FOUND, "The trial has no such stimulus."))
    });
    let path = register.stimuli.join(name.await?);
    blocking(move || Ok(stimulus::pixels_of(&path)?)).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Answer {
    trial: usize,
    choice: usize,
    #[serde(default)]
    timing: Timing,
}

/// An answer that is sent twice, or for an earlier trial, changes nothing.
async fn answer(
    State(register): Shared,
    headers: HeaderMap,
    Json(answer): Json<Answer>,
) -> Result<Json<Screen>, Refusal> {
    let record = move |participant: &mut Participant| {
        let session = &participant.session;
        let trial =
            session.current.as_ref().filter(|_| session.answered == answer.trial).ok_or(NOT_CURRENT)?;
        if answer.choice >= trial.choices {
            return Err(Refusal(StatusCode::UNPROCESSABLE_ENTITY, "The trial has no such choice."));
        }
        participant.answer(answer.choice, answer.timing)?;
        Ok(Json(Screen::of(participant)))
    };
    as_participant(&register, &headers, record).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Comment {
    text: String,
}

async fn comment(
    State(register): Shared,
    headers: HeaderMap,
    Json(comment): Json<Comment>,
) -> Result<Json<Screen>, Refusal> {
    let record = move |participant: &mut Participant| {
        if comment.text.chars().count() > LONGEST_COMMENT {
            return Err(Refusal(
                StatusCode::UNPROCESSABLE_ENTITY,
                "A comment may have at most 1,000 letters.",
            ));
        }
        if participant.session.current.is_some() || participant.log.comment.is_some() {
            return Err(Refusal(StatusCode::CONFLICT, "There is one comment, at the end."));
        }
        participant.log.append(Entry::Comment(comment.text))?;
        Ok(Json(Screen::of(participant)))
    };
    as_participant(&register, &headers, record).await
}
