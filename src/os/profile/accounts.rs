//! Tells a user's private group from a group that others are in.
//!
//! Many systems give each user a group of their own and a umask of 002, so that everything they
//! make is group-writable. The account files are read directly, because the C library's lookups
//! load plug-ins and open sockets.

use std::fs;
use std::path::Path;

/// The text of `/etc/passwd` and `/etc/group`.
pub struct Accounts {
    users: String,
    groups: String,
}

/// A line of either file.
struct Record<'a> {
    name: &'a str,
    id: u32,
    /// A user's own group, or a group's further members.
    fourth_field: &'a str,
}

impl Accounts {
    pub fn read(root: &Path) -> Self {
        let text =
            |file| String::from_utf8_lossy(&fs::read(root.join(file)).unwrap_or_default()).into();
        Self { users: text("etc/passwd"), groups: text("etc/group") }
    }

    /// Whether the group belongs to one of these users, and has nobody else in it.
    ///
    /// An empty list of members proves nothing, since a directory server may add some. So the group
    /// must also have the user's name or number.
    pub fn is_private(&self, group: u32, users: &[u32]) -> bool {
        let (ours, others): (Vec<_>, Vec<_>) =
            records(&self.users).partition(|user| users.contains(&user.id));
        let is_ours = |name| ours.iter().any(|user| user.name == name);
        let listed = || records(&self.groups).filter(|record| record.id == group);
        let mut members = listed().flat_map(|group| group.fourth_field.split_terminator(','));
        (users.contains(&group) || listed().any(|group| is_ours(group.name)))
            && members.all(is_ours)
            && others.iter().all(|user| user.fourth_field.parse() != Ok(group))
    }
}

fn records(text: &str) -> impl Iterator<Item = Record<'_>> {
    text.lines().filter_map(|line| {
        let mut fields = line.split(':');
        Some(Record {
            name: fields.next()?,
            id: fields.nth(1)?.parse().ok()?,
            fourth_field: fields.next()?,
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_group_is_private_only_if_it_is_the_user_s_and_nobody_else_is_in_it() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..500 {
            let [has_name, has_number, lists_user, lists_other, is_other_s_own] =
                [(); 5].map(|()| random.bool());
            let group = if has_number { 1000 } else { 1500 };
            let other_s_group = if is_other_s_own { group } else { 1001 };
            let members = [lists_user.then_some("ada"), lists_other.then_some("bob")];
            let members = members.into_iter().flatten().collect::<Vec<_>>().join(",");
            let name = if has_name { "ada" } else { "lab" };
            let accounts = Accounts {
                users: format!(
                    "+::::::\nada:x:1000:{group}::/:sh\n\nbob:x:1001:{other_s_group}::/:sh"
                ),
                groups: format!("# a comment\nsudo:x:27:bob\n{name}:x:{group}:{members}\n"),
            };
            let expected = (has_name || has_number) && !lists_other && !is_other_s_own;
            assert_eq!(accounts.is_private(group, &[0, 1000]), expected, "{}", accounts.groups);
        }
    }
}
