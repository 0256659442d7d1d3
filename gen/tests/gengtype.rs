//! `GTY` types, compiled and collected.

mod support;

use insta::assert_snapshot;
use support::Folder;

const TYPES: &str = r#"#include <stdint.h>
#define GTY(x)
typedef struct node *tree;
typedef void (*callback) (void);
enum kind { LEAF = 1, LINK, LAST = LINK };

struct GTY ((chain_next ("%h.next"))) node {
  enum tree_code code : 16;
  enum kind kind;
  place where;
  const char *name;
  tree next;
  struct node *GTY ((skip)) parent;
  union {
    int64_t GTY ((tag ("LEAF"))) number;
    tree GTY ((default)) link;
  } GTY ((desc ("%1.kind"))) u;
  int depth;
  tree GTY ((length ("%h.depth + 1"))) stack[40];
  tree GTY ((length ("%h.depth"))) operands[1];
};

extern GTY (()) tree first;
GTY (()) tree first;
static GTY ((deletable)) struct node *cache;
static GTY (()) unsigned count;
static GTY ((length ("count"))) tree table[4];
tree not_a_root;
int unrelated (callback f);
"#;

#[test]
fn each_option_decides_what_lives() {
    let folder = Folder::with(&[("t.h", TYPES)]);
    folder
        .write("t.rs", folder.machdesc(&["gengtype", "t.h", "--extern=place=(u8, u8)"]).success());
    let main = r#"include!("t.rs");
        use machdesc_rt::heap::Heap;
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct TreeCode;
        fn main() {
            let (mut heap, mut roots) = (Heap::new(), Roots::default());
            let mut all = Vec::new();
            let mut new = |name: &'static str| -> Tree {
                all.push((name, heap.alloc(Node { name: name.into(), ..Node::default() })));
                all.last().map(|it| it.1)
            };
            let mut node = Node { next: new("next"), parent: new("skipped"), depth: 1, ..Node::default() };
            (node.u, node.operands) = (NodeU::Link(new("in union")), vec![None, new("operand")]);
            (node.stack[1], node.stack[2]) = (new("within length"), new("past length"));
            (roots.cache, roots.count) = (new("deletable"), 1);
            (roots.table[0], roots.table[1]) = (new("within count"), new("past count"));
            let local = new("local");
            roots.first = Some(heap.alloc(node));
            println!("{:?}", roots.collect_keeping(&mut heap, &local));
            for (name, node) in all {
                println!("{name}: {}", heap.get(node).is_some_and(|it| it.name == name));
            }
            println!("{:?} {:?} {}", roots.cache, Kind::Last, Kind::Link as u8);
            Roots::TABLE.iter().for_each(|root| println!("{root:?}"));
        }"#;
    assert_snapshot!(folder.compile_and_run(main), @r#"
    Collection { live: 7, freed: 4 }
    next: true
    skipped: false
    in union: true
    operand: true
    within length: true
    past length: false
    deletable: false
    within count: true
    past count: false
    local: true
    None Link 2
    Root { name: "first", is_deletable: false }
    Root { name: "cache", is_deletable: true }
    Root { name: "count", is_deletable: false }
    Root { name: "table", is_deletable: false }
    "#);
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    let text = r#"struct plain { int n; };
struct GTY ((user)) a { struct plain *p; int *q; };
struct GTY ((chain_next ("%h.nxt"))) b { struct b *next; struct b *GTY ((lenght ("1"))) r; };
struct GTY (()) c { struct c inner; int GTY ((deletable)) x; int GTY ((length ("2"))) y; };
struct GTY (()) d { int n; struct d *GTY ((length ("f (%h.n)"))) some[4]; };
union GTY (()) e { int GTY ((tag ("0"))) x; int GTY ((tag ("0"))) y; };
"#;
    assert_snapshot!(Folder::with(&[("t.h", text)]).machdesc(&["gengtype", "t.h"]).failure(), @r#"
    error: `plain` has no definition marked GTY
     --> t.h:2:32
      |
    2 | struct GTY ((user)) a { struct plain *p; int *q; };
      |                                ^^^^^
      |
      = help: mark it `GTY (())`, or name a Rust type for it

    error: this pointer leads to no marked struct or union
     --> t.h:2:46
      |
    2 | struct GTY ((user)) a { struct plain *p; int *q; };
      |                                              ^^
      |
      = help: if it is an array, give it a `length`

    error: the GTY option `user` is not supported
     --> t.h:2:14
      |
    2 | struct GTY ((user)) a { struct plain *p; int *q; };
      |              ^^^^
      |
      = help: the options are length, skip, desc, tag, default, chain_next, chain_prev, deletable

    error: the GTY option `lenght` is not supported
     --> t.h:3:74
      |
    3 | struct GTY ((chain_next ("%h.nxt"))) b { struct b *next; struct b *GTY ((lenght ("1"))) r; };
      |                                                                          ^^^^^^
      |
      = help: did you mean `length`?

    error: there is no `nxt` here
     --> t.h:3:14
      |
    3 | struct GTY ((chain_next ("%h.nxt"))) b { struct b *next; struct b *GTY ((lenght ("1"))) r; };
      |              ^^^^^^^^^^^^^^^^^^^^
      |
      = help: did you mean `next`?

    error: `inner` has a type whose definition has not ended yet
     --> t.h:4:30
      |
    4 | struct GTY (()) c { struct c inner; int GTY ((deletable)) x; int GTY ((length ("2"))) y; };
      |                              ^^^^^

    error: the GTY option `deletable` does not apply to a field of a struct
     --> t.h:4:47
      |
    4 | struct GTY (()) c { struct c inner; int GTY ((deletable)) x; int GTY ((length ("2"))) y; };
      |                                               ^^^^^^^^^

    error: a `length` needs a `*` or `[]` beside it
     --> t.h:4:72
      |
    4 | struct GTY (()) c { struct c inner; int GTY ((deletable)) x; int GTY ((length ("2"))) y; };
      |                                                                        ^^^^^^^^^^^

    error: this length cannot be translated
     --> t.h:5:44
      |
    5 | struct GTY (()) d { int n; struct d *GTY ((length ("f (%h.n)"))) some[4]; };
      |                                            ^^^^^^^^^^^^^^^^^^
      |
      = help: use numbers, integer fields as in `%h.count`, marked globals, `+`, `-` and `*`

    error: two members of this union have this tag
     --> t.h:6:55
      |
    6 | union GTY (()) e { int GTY ((tag ("0"))) x; int GTY ((tag ("0"))) y; };
      |                              -------- the first       ^^^^^^^^
    "#);
}
