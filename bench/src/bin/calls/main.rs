//! Measures tool calls beside direct REST and the peers. Run it through `bench/run`.

mod chart;
mod instructions;
mod limits;
mod load;
mod rates;
mod requests;
mod server;
mod sizes;

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::io::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let chart = match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--instructions"] => return instructions::count().await,
        ["--limits"] => return limits::measure().await,
        ["--search"] => return rates::of_a_search().await,
        ["--sizes"] => return sizes::large_messages().await,
        ["--chart", path] => Some(*path),
        [] => None,
        _ => {
            return Err(std::io::Error::other(
                "usage: calls [--chart FILE | --search | --sizes | --instructions | --limits]",
            ));
        }
    };
    rates::against_peers(chart).await?;
    rates::among_many_tools().await?;
    rates::of_a_search().await?;
    sizes::large_messages().await
}
