//! The files that the benchmark reads: the same rows in each tool's format.
//!
//! Everything streams, because a child's peak memory is never reported below its parent's.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flate2::read::MultiGzDecoder;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::data::libsvm_path;
use crate::tables::TableFile;

const EVENT_ROWS: u64 = 3_000_000;

/// A file, and how many rows a tool must report after reading it.
#[derive(Clone)]
pub struct Input {
    pub path: PathBuf,
    pub rows: u64,
}

/// The same rows for driftline and for Vowpal Wabbit.
pub struct Sparse {
    pub libsvm: Input,
    pub vw: Input,
}

/// The same rows in the three formats whose readers are compared.
pub struct Dense {
    pub libsvm: Input,
    pub csv: Input,
    pub arff: Input,
}

/// The same multiclass texts for driftline and for Vowpal Wabbit.
pub struct Texts {
    pub csv: Input,
    pub vw: Input,
    pub classes: usize,
}

/// Each input is written when it is first asked for. All of them take about 3 GB.
pub struct Inputs {
    pub data: PathBuf,
    tables: Option<PathBuf>,
    pub series: Option<PathBuf>,
    pub folder: PathBuf,
}

impl Inputs {
    pub fn new(data: PathBuf, tables: Option<PathBuf>, folder: PathBuf) -> Result<Self> {
        fs::create_dir_all(&folder)?;
        Ok(Self { data: std::path::absolute(data)?, tables, series: None, folder })
    }

    /// A published stream, several times over.
    pub fn repeated(&self, name: &str, times: usize) -> Result<Input> {
        let source = libsvm_path(&self.data, name)?;
        let copy = |out: &mut BufWriter<File>| {
            (0..times).try_for_each(|_| io::copy(&mut File::open(&source)?, out).map(drop))
        };
        libsvm(once(self.folder.join(format!("{name}-x{times}.svm")), copy)?)
    }

    pub fn url_shape(&self) -> Result<Input> {
        libsvm(once(self.folder.join("url-shape.svm"), write_url_shape)?)
    }

    /// Rows and labels, with so many rows waiting for theirs.
    pub fn events(&self, waiting: u64) -> Result<Input> {
        let path = self.folder.join(format!("events-{waiting}.csv"));
        Ok(Input { path: once(path, |out| write_events(out, waiting))?, rows: EVENT_ROWS })
    }

    pub fn elec2(&self) -> Result<Input> {
        let path = self.data.join("electricity-normalized.arff");
        let lines = lines(&path).with_context(|| {
            format!("cannot read {}, which is Elec2 (OpenML 151)", path.display())
        })?;
        let is_row = |line: &String| line.starts_with(|c: char| c.is_ascii_digit());
        Ok(Input { rows: lines.map_while(Result::ok).filter(is_row).count() as u64, path })
    }

    fn tables_folder(&self) -> Result<&Path> {
        self.tables.as_deref().context("the jobs on real tables need --tables")
    }

    pub fn tables(&self) -> Result<Vec<TableFile>> {
        TableFile::all_in(self.tables_folder()?)
    }

    pub fn table(&self, name: &str) -> Result<TableFile> {
        let found = self.tables()?.into_iter().find(|table| table.name == name);
        found.with_context(|| format!("there is no table `{name}`"))
    }

    /// The table `news`, several times over. Its texts are plain words.
    pub fn news(&self, times: usize) -> Result<Texts> {
        let table = TableFile::open(&self.tables_folder()?.join("multiclass/news.csv.gz"))?;
        let mut reader = csv::Reader::from_reader(MultiGzDecoder::new(File::open(&table.path)?));
        let rows: Vec<(String, String)> = reader.deserialize().collect::<Result<_, _>>()?;
        let classes = BTreeSet::from_iter(rows.iter().map(|(_, class)| class));
        let classes: BTreeMap<_, _> = classes.into_iter().zip(1..).collect();
        let repeated = || std::iter::repeat_n(&rows, times).flatten();
        let csv = once(self.folder.join(format!("news-x{times}.csv")), |out| {
            let mut out = csv::Writer::from_writer(out);
            out.write_record(["text", "label"])?;
            repeated().try_for_each(|row| out.serialize(row))?;
            out.flush()
        })?;
        let vw = once(csv.with_extension("vw"), |out| {
            repeated().try_for_each(|(text, class)| writeln!(out, "{} | {text}", classes[class]))
        })?;
        let [csv, vw] = [csv, vw].map(|path| Input { path, rows: table.rows * times as u64 });
        Ok(Texts { csv, vw, classes: classes.len() })
    }
}

/// Writes a file unless an earlier benchmark finished writing it.
pub fn once(
    path: PathBuf,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<PathBuf> {
    if !path.exists() {
        eprintln!("writing {}", path.display());
        let partial = path.with_extension("partial");
        let mut out = BufWriter::new(File::create(&partial)?);
        write(&mut out)?;
        out.into_inner()?.sync_all()?;
        fs::rename(partial, &path)?;
    }
    Ok(path)
}

fn lines(path: &Path) -> io::Result<io::Lines<BufReader<File>>> {
    Ok(BufReader::new(File::open(path)?).lines())
}

fn libsvm(path: PathBuf) -> Result<Input> {
    Ok(Input { rows: lines(&path)?.count() as u64, path })
}

/// `source` in another format, with each row written from its label and its `index:value` pairs.
fn convert(
    source: &Input,
    extension: &str,
    header: &str,
    mut write_row: impl FnMut(&mut BufWriter<File>, bool, &str) -> io::Result<()>,
) -> Result<Input> {
    let path = once(source.path.with_extension(extension), |out| {
        out.write_all(header.as_bytes())?;
        lines(&source.path)?.try_for_each(|line| {
            let line = line?;
            let (label, pairs) = line.split_once(' ').unwrap_or((&line, ""));
            write_row(out, label == "1", pairs)
        })
    })?;
    Ok(Input { path, rows: source.rows })
}

pub fn sparse(libsvm: Input) -> Result<Sparse> {
    // Vowpal Wabbit needs no `:1`, so it is spared reading them.
    let write_row = |out: &mut BufWriter<File>, label, pairs: &str| {
        writeln!(
            out,
            "{} | {}",
            if label { 1 } else { -1 },
            format!("{pairs} ").replace(":1 ", " ").trim_end()
        )
    };
    Ok(Sparse { vw: convert(&libsvm, "vw", "", write_row)?, libsvm })
}

pub fn dense(libsvm: Input, width: usize) -> Result<Dense> {
    let write_row = |out: &mut BufWriter<File>, label, pairs: &str| {
        let mut cells = vec!["0"; width];
        for (index, value) in pairs.split_whitespace().filter_map(|pair| pair.split_once(':')) {
            cells[index.parse::<usize>().map_err(io::Error::other)?] = value;
        }
        writeln!(out, "{},{}", cells.join(","), u8::from(label))
    };
    let names: String = (0..width).map(|index| format!("x{index},")).collect();
    let attributes: String =
        (0..width).map(|index| format!("@attribute x{index} numeric\n")).collect();
    let arff_header = format!("@relation rows\n{attributes}@attribute class {{0,1}}\n@data\n");
    Ok(Dense {
        csv: convert(&libsvm, "csv", &format!("{names}class\n"), write_row)?,
        arff: convert(&libsvm, "arff", &arff_header, write_row)?,
        libsvm,
    })
}

/// Made-up rows with the size of the URL data set: 616,000 rows of 115 features out of 3.2 million.
/// Six features of each row are spread so that every index occurs; the rest follow Zipf's law.
fn write_url_shape(out: &mut BufWriter<File>) -> io::Result<()> {
    const FEATURES: u64 = 3_200_000;
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut indices = Vec::new();
    for row in 0..616_000 {
        indices.clear();
        indices.extend((0..6).map(|extra| (row * 6 + extra) * 1_000_003 % FEATURES + 1));
        while indices.len() < 115 {
            let index = (FEATURES as f64).powf(random.random()) as u64;
            if !indices.contains(&index) {
                indices.push(index);
            }
        }
        indices.sort_unstable();
        let vote: i64 = indices
            .iter()
            .filter(|&&index| index <= 200)
            .map(|index| [1, -1][*index as usize % 2])
            .sum();
        write!(out, "{}", u8::from(vote > 0))?;
        indices.iter().try_for_each(|index| write!(out, " {index}:1"))?;
        writeln!(out)?;
    }
    Ok(())
}

/// Made-up rows of ten numbers, a second apart, each with its label `waiting` rows later. The rule
/// is not linear, so that every expert of `auto` is awake and a ticket is as large as it gets.
fn write_events(out: &mut BufWriter<File>, waiting: u64) -> io::Result<()> {
    let (mut random, mut labels) = (ChaCha8Rng::seed_from_u64(0), VecDeque::new());
    writeln!(out, "id,time,a,b,c,d,e,f,g,h,i,j,label")?;
    for row in 0..EVENT_ROWS + waiting {
        if row < EVENT_ROWS {
            let values: [f64; 10] = std::array::from_fn(|_| random.random_range(-1.0..1.0));
            labels.push_back(values[0].abs() + values[1] + random.random_range(-0.5..0.5) > 0.5);
            let cells = values.map(|value| format!("{value:.4}")).join(",");
            writeln!(out, "order-{row},{},{cells},", 1_700_000_000 + row)?;
        }
        if let Some(label) = labels.pop_front_if(|_| row >= waiting) {
            writeln!(out, "order-{},,,,,,,,,,,,{}", row - waiting, u8::from(label))?;
        }
    }
    Ok(())
}
