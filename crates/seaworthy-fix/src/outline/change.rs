//! Adds to the blocks, objects and lists of a Terraform file, and takes from them.

use seaworthy_terraform::spelling::heredoc_end;

use super::{Holder, Member, Outline};
use crate::edit::{Edit, indentation, line_end, line_start, on_new_lines};

impl Outline {
    /// Adds arguments after those that the holder starts with.
    pub(crate) fn add_arguments(&self, holder: &Holder, lines: &str) -> Option<Edit> {
        let leading = holder.members.iter().take_while(|member| member.value.is_some());
        let text = self.file.text();
        let after = match leading.last() {
            Some(last) => last.whole.end,
            None => holder.range.start + self.text(&holder.range).find('{')?,
        };
        let at = line_end(text, after);
        let lines = on_new_lines(&self.inner_indentation(holder), lines);
        (at < holder.range.end).then(|| Edit::insert(&self.file, at, lines).among_arguments())
    }

    /// Adds a paragraph at the holder's end. One that stands on a single line has no room.
    pub(crate) fn add_paragraph(&self, holder: &Holder, lines: &str) -> Option<Edit> {
        let text = self.file.text();
        let at = text[..holder.range.end - 1].trim_end().len();
        let gap = if holder.members.is_empty() { "" } else { "\n" };
        let lines = on_new_lines(&self.inner_indentation(holder), lines);
        (line_end(text, at) < holder.range.end)
            .then(|| Edit::insert(&self.file, at, gap.to_owned() + &lines))
    }

    /// Adds a block after one at the top of the file.
    pub(crate) fn add_after(&self, block: &Holder, lines: &str) -> Edit {
        Edit::insert(
            &self.file,
            line_end(self.file.text(), block.range.end),
            format!("\n\n{lines}"),
        )
    }

    /// Adds a last item to an argument that is a list written out, or is not there yet.
    pub(crate) fn add_item(&self, holder: &Holder, name: &str, item: &str) -> Option<Vec<Edit>> {
        let Some(member) = holder.member(name) else {
            return Some(vec![self.add_paragraph(holder, &format!("{name} = [{item}]"))?]);
        };
        let list = self.lists.iter().find(|own| Some(&own.range) == member.value.as_ref())?;
        let (text, closing) = (self.file.text(), list.range.end - 1);
        let insert = |at, new: String| Edit::insert(&self.file, at, new);
        let Some(last) = list.end_of_last_item else {
            return Some(vec![insert(list.range.start + 1, item.into())]);
        };
        if line_end(text, last) > closing {
            return Some(vec![insert(last, format!(", {item}"))]);
        }
        // A comma cannot follow the word that ends a heredoc.
        let last_line = text[line_start(text, last)..last].trim();
        let ends_a_heredoc =
            self.text(&list.range).lines().any(|own| heredoc_end(own) == Some(last_line));
        let comma = (!list.ends_with_a_comma && !ends_a_heredoc).then(|| insert(last, ",".into()));
        let indent = format!("{}  ", indentation(text, list.range.start));
        let lead = if ends_a_heredoc && !list.ends_with_a_comma { ", " } else { "" };
        let line = on_new_lines(&indent, &format!("{lead}{item},"));
        Some(comma.into_iter().chain([insert(text[..closing].trim_end().len(), line)]).collect())
    }

    pub(crate) fn remove(&self, member: &Member) -> Vec<Edit> {
        let edits = Edit::delete(&self.file, member.whole.clone());
        edits.into_iter().map(Edit::among_arguments).collect()
    }

    fn inner_indentation(&self, holder: &Holder) -> String {
        let text = self.file.text();
        let own = || format!("{}  ", indentation(text, holder.range.start));
        holder.members.first().map_or_else(own, |first| indentation(text, first.whole.start).into())
    }
}
