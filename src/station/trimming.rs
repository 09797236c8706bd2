//! The live control of how much of the lumigraph is kept.

use std::sync::Arc;

use crate::lumigraph::{Error, Order, Ranking, Trim};
use crate::project::Project;
use crate::proxy::{Proxy, Revision};

/// The percentages that the control steps through.
const STOPS: [f64; 14] = [2.0, 4.0, 6.0, 8.0, 10.0, 15.0, 20.0, 25.0, 30.0, 40.0, 50.0, 65.0, 80.0, 100.0];

struct Kept {
    trim: Arc<Trim>,
    bytes: u64,
}

pub(super) struct Trimming {
    ranking: Result<Ranking, Error>,
    /// The proxy that it is for.
    revision: Revision,
    order: Order,
    /// Nothing until the control is touched.
    percent: Option<f64>,
    /// With its bytes.
    kept: Option<Kept>,
    whole_bytes: u64,
}

impl Trimming {
    pub fn new(project: &Project, proxy: &Proxy, keep: Option<(f64, Order)>) -> Result<Self, Error> {
        let ranking = if keep.is_some() { Ok(project.ranking()?) } else { project.ranking() };
        let percent = keep.map(|(share, _)| 100.0 * share);
        let order = keep.unwrap_or_default().1;
        let mut this = Self {
            ranking,
            revision: proxy.revision(),
            order,
            percent,
            kept: None,
            whole_bytes: project.texture_bytes(),
        };
        this.cut();
        Ok(this)
    }

    pub fn set_ranking(&mut self, ranking: Ranking, proxy: &Proxy) {
        self.ranking = Ok(ranking);
        self.revision = proxy.revision();
        self.cut();
    }

    /// Without a ranking there is nothing to step through, and this says why.
    pub fn check(&self) -> Result<(), String> {
        self.ranking.as_ref().map(drop).map_err(|error| format!("{error}, or choose File > Rank the photos"))
    }

    /// Goes to the next stop up or down.
    pub fn step(&mut self, is_up: bool) {
        let now = self.percent.unwrap_or(100.0);
        let next = if is_up {
            STOPS.into_iter().find(|&stop| stop > now + 0.1)
        } else {
            STOPS.into_iter().rfind(|&stop| stop < now - 0.1)
        };
        self.percent = next.or(Some(now));
        self.cut();
    }

    fn cut(&mut self) {
        let asked = self.ranking.as_ref().ok().zip(self.percent.filter(|&percent| percent < 100.0));
        self.kept = asked
            .map(|(ranking, percent)| ranking.trim(percent / 100.0, self.order))
            .map(|trim| Kept { bytes: trim.bytes(), trim: trim.into() });
    }

    pub fn trim(&self) -> Option<Arc<Trim>> {
        self.kept.as_ref().map(|kept| kept.trim.clone())
    }

    pub fn status(&self, proxy: &Proxy) -> Option<String> {
        let percent = self.percent?;
        let bytes = self.kept.as_ref().map_or(self.whole_bytes, |kept| kept.bytes);
        self.ranking.as_ref().ok().map(|ranking| {
            let [now, whole] = [percent / 100.0, 1.0].map(|share| ranking.quality(share, self.order));
            let name = ranking.quality_name();
            let [kept, all] = [bytes, self.whole_bytes].map(|bytes| bytes as f64 / 1e6);
            let staleness =
                if proxy.revision() == self.revision { "" } else { " · ranked before the last edit" };
            format!(
                "keeping {percent:.0}% · {kept:.0} of {all:.0} MB · {name} {now:.3}, untrimmed \
                 {whole:.3}{staleness}"
            )
        })
    }
}
