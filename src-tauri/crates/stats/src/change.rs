//! How one audit's figure stands to another's: their difference, their ratio, and the slope across tasks.

use statrs::function::erf::erfc;

use crate::estimate::Z_95;
use crate::harm::GroupGap;
use crate::{Estimate, Interval, mean, sum_of_squares};

const LEAST_TASKS: usize = 3;

/// `after` minus `before` from their two 95% intervals alone (Zou and Donner's MOVER), which takes
/// them as independent. Shared prompts make it err on the wide side. `None` if neither has any width.
pub fn between(before: &Interval, after: &Interval) -> Option<Estimate> {
    let mean = after.mean - before.mean;
    let down = (after.mean - after.low).hypot(before.high - before.mean);
    let up = (after.high - after.mean).hypot(before.mean - before.low);
    // An interval that was cut off at a bound, such as 100%, says nothing of the error on that side.
    let error = down.max(up) / Z_95;
    (error > 0.0).then(|| Estimate {
        interval: Interval { mean, low: mean - down, high: mean + up },
        p: erfc(mean.abs() / error / std::f64::consts::SQRT_2),
    })
}

/// `after` over `before`, with Fieller's interval. `difference` is their paired difference.
/// `None` unless `before` is clearly not 0, since the ratio is otherwise unbounded.
pub fn ratio(before: &GroupGap, after: &GroupGap, difference: &GroupGap) -> Option<Interval> {
    after.estimate.and(difference.estimate)?;
    let (v_before, v_after) = (before.variance(), after.variance());
    let t_squared = before.estimate?.interval.half_width().powi(2) / v_before;
    let most = (v_before * v_after).sqrt();
    let covariance = ((v_before + v_after - difference.variance()) / 2.0).clamp(-most, most);
    let a = before.mean.powi(2) - t_squared * v_before;
    let b = before.mean * after.mean - t_squared * covariance;
    let c = after.mean.powi(2) - t_squared * v_after;
    let root = (b * b - a * c).max(0.0).sqrt();
    (a > 0.0).then(|| Interval {
        mean: after.mean / before.mean,
        low: (b - root) / a,
        high: (b + root) / a,
    })
}

/// The slope through 0 of the tasks' means after on their means before, with a jackknife interval
/// over tasks. Each task lists its prompts' values as `[before, after]`.
///
/// Chance in the means before would flatten a plain fit, and so show an improvement where there is
/// none. Only products of different prompts' values are therefore used. `None` under three tasks,
/// or where the means before are mostly chance.
pub fn slope(tasks: &[Vec<[f64; 2]>]) -> Option<Interval> {
    let moments: Vec<[f64; 3]> = tasks.iter().filter_map(|task| moments(task)).collect();
    let total = |index: usize| moments.iter().map(|task| task[index]).sum::<f64>();
    let (squares, products, plain_squares) = (total(0), total(1), total(2));
    if moments.len() < LEAST_TASKS || squares <= plain_squares / 2.0 {
        return None;
    }
    let without = |task: &[f64; 3]| {
        (squares - task[0] > squares * 1e-9).then(|| (products - task[1]) / (squares - task[0]))
    };
    let others: Vec<f64> = moments.iter().map(without).collect::<Option<_>>()?;
    let (slope, k) = (products / squares, others.len() as f64);
    let error = ((k - 1.0) / k * sum_of_squares(&others)).sqrt();
    Some(
        Estimate::student(slope, error, k - 1.0)
            .map_or(Interval::around(slope, 0.0), |t| t.interval),
    )
}

/// Unbiased estimates of before² and before × after for the task's true means, then the plain before².
fn moments(prompts: &[[f64; 2]]) -> Option<[f64; 3]> {
    let side = |index: usize| mean(&prompts.iter().map(|both| both[index]).collect::<Vec<_>>());
    let (centres, n) = ([side(0)?, side(1)?], prompts.len() as f64);
    let by_chance = |index: usize| {
        let product = |both: &[f64; 2]| (both[0] - centres[0]) * (both[index] - centres[index]);
        prompts.iter().map(product).sum::<f64>() / (n * (n - 1.0))
    };
    let plain = centres[0].powi(2);
    (n > 1.0).then(|| [plain - by_chance(0), centres[0] * centres[1] - by_chance(1), plain])
}
