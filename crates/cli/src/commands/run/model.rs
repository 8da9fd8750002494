//! The model that a run starts from: a new one, a loaded one, or the one that it resumes.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use driftline::{DEFAULT_LEARNER, Engine, Error, Model, Options, Spec, Task};

use super::Args;

impl Args {
    pub(super) fn engine(&self, resumed: Option<Model>, options: Options) -> Result<Engine> {
        let model = match (resumed, &self.load) {
            (Some(model), _) => model,
            (None, Some(path)) => self.loaded_model(path)?,
            (None, None) => {
                return match Engine::start(&self.spec(DEFAULT_LEARNER)?, options) {
                    Err(Error::Learner(cause)) => Err(cause).context("--learner"),
                    started => Ok(started?),
                };
            }
        };
        Ok(Engine::new(model, options)?)
    }

    fn loaded_model(&self, path: &Path) -> Result<Model> {
        let model = Model::load(path)?;
        let held = model.spec().to_string();
        let asked = Model::for_task(&self.spec(&held)?, model.task()).context("--learner")?;
        let asked = asked.spec();
        ensure!(
            model.spec() == asked,
            "{} holds `{held}`, which cannot become `{asked}`; leave out --learner and --scale, or start a new model in another file",
            path.display()
        );
        Ok(model)
    }

    /// The spec that `--learner` and `--scale` ask for.
    fn spec(&self, default: &str) -> Result<String> {
        let mut spec: Spec =
            self.learner.as_deref().unwrap_or(default).parse().context("--learner")?;
        // A loaded multiclass model has its scaler inside.
        if let Some(base) = spec.get("base").filter(|_| self.scale && spec.name() == "one-vs-rest")
        {
            spec = base.parse().context("--learner")?;
        }
        let takes = |task| Model::for_task(&spec.to_string(), task).is_ok();
        ensure!(
            !self.scale || takes(Task::Binary) || !takes(Task::Regression),
            "--scale is for classifiers; leave it out"
        );
        Ok(if self.scale && spec.name() != "scale" {
            format!("scale:base=({spec})")
        } else {
            spec.to_string()
        })
    }
}
