// The 22 queries of TPC-H in the table verbs, with the validation parameters.
//
// They are translations of the SQL, and leave all planning to the engine. Joins stand in the order of the FROM clause,
// except that a table waits until it shares a key with those before it. A condition on one table filters that table, and
// a condition on several follows their join. No column is dropped early, and no decimal is cast.
//
// A join drops the right table's keys, so later steps name the equal key of the left table.

import { col, countAll, type Expr, type JoinOptions, lit, type Table } from "broadhead";
import type { Query, Tables } from "../tables.js";

type Names = string | string[];

const keys = (leftOn: Names, rightOn: Names): JoinOptions => ({ leftOn, rightOn });

/** SQL's BETWEEN, which includes both ends. */
const between = (name: string, low: number | string, high: number | string): Expr =>
  col(name).greaterEqual(low).and(col(name).lessEqual(high));

/** From the first date up to, but not including, the second. */
const during = (name: string, start: string, end: string): Expr =>
  col(name).greaterEqual(start).and(col(name).less(end));

/** `mean` rounds to a decimal's own scale, as in Arrow, which would move a threshold that SQL's AVG sets. */
const average = (name: string): Expr => col(name).sum().divide(col(name).count());

const discountedPrice = col("l_extendedprice").multiply(lit(1).subtract(col("l_discount")));
const isLate = col("l_receiptdate").greater(col("l_commitdate"));

function q1({ lineitem }: Tables): Table {
  return lineitem
    .filter(col("l_shipdate").lessEqual("1998-09-02"))
    .groupBy("l_returnflag", "l_linestatus")
    .agg({
      sum_qty: col("l_quantity").sum(),
      sum_base_price: col("l_extendedprice").sum(),
      sum_disc_price: discountedPrice.sum(),
      sum_charge: discountedPrice.multiply(lit(1).add(col("l_tax"))).sum(),
      avg_qty: col("l_quantity").mean(),
      avg_price: col("l_extendedprice").mean(),
      avg_disc: col("l_discount").mean(),
      count_order: countAll(),
    })
    .sort("l_returnflag", "l_linestatus");
}

function q2({ part, supplier, partsupp, nation, region }: Tables): Table {
  const europe = region.filter(col("r_name").equal("EUROPE"));
  const cheapest = partsupp
    .join(supplier, keys("ps_suppkey", "s_suppkey"))
    .join(nation, keys("s_nationkey", "n_nationkey"))
    .join(europe, keys("n_regionkey", "r_regionkey"))
    .groupBy("ps_partkey")
    .agg({ min_cost: col("ps_supplycost").min() });
  return part
    .filter(col("p_size").equal(15).and(col("p_type").matchLike("%BRASS")))
    .join(partsupp, keys("p_partkey", "ps_partkey"))
    .join(supplier, keys("ps_suppkey", "s_suppkey"))
    .join(nation, keys("s_nationkey", "n_nationkey"))
    .join(europe, keys("n_regionkey", "r_regionkey"))
    .join(cheapest, keys("p_partkey", "ps_partkey"))
    .filter(col("ps_supplycost").equal(col("min_cost")))
    .select("s_acctbal", "s_name", "n_name", "p_partkey", "p_mfgr", "s_address", "s_phone", "s_comment")
    .sort("s_acctbal", "n_name", "s_name", "p_partkey", { descending: [true, false, false, false] })
    .head(100);
}

function q3({ customer, orders, lineitem }: Tables): Table {
  return customer
    .filter(col("c_mktsegment").equal("BUILDING"))
    .join(orders.filter(col("o_orderdate").less("1995-03-15")), keys("c_custkey", "o_custkey"))
    .join(lineitem.filter(col("l_shipdate").greater("1995-03-15")), keys("o_orderkey", "l_orderkey"))
    .groupBy("o_orderkey", "o_orderdate", "o_shippriority")
    .agg({ revenue: discountedPrice.sum() })
    .select({ l_orderkey: col("o_orderkey") }, "revenue", "o_orderdate", "o_shippriority")
    .sort("revenue", "o_orderdate", { descending: [true, false] })
    .head(10);
}

function q4({ orders, lineitem }: Tables): Table {
  return orders
    .filter(during("o_orderdate", "1993-07-01", "1993-10-01"))
    .join(lineitem.filter(isLate), { ...keys("o_orderkey", "l_orderkey"), how: "semi" })
    .groupBy("o_orderpriority")
    .agg({ order_count: countAll() })
    .sort("o_orderpriority");
}

function q5({ customer, orders, lineitem, supplier, nation, region }: Tables): Table {
  return customer
    .join(orders.filter(during("o_orderdate", "1994-01-01", "1995-01-01")), keys("c_custkey", "o_custkey"))
    .join(lineitem, keys("o_orderkey", "l_orderkey"))
    .join(supplier, keys(["l_suppkey", "c_nationkey"], ["s_suppkey", "s_nationkey"]))
    .join(nation, keys("c_nationkey", "n_nationkey"))
    .join(region.filter(col("r_name").equal("ASIA")), keys("n_regionkey", "r_regionkey"))
    .groupBy("n_name")
    .agg({ revenue: discountedPrice.sum() })
    .sort("revenue", { descending: true });
}

function q6({ lineitem }: Tables): Table {
  return lineitem
    .filter(during("l_shipdate", "1994-01-01", "1995-01-01"))
    .filter(between("l_discount", 0.05, 0.07))
    .filter(col("l_quantity").less(24))
    .agg({ revenue: col("l_extendedprice").multiply(col("l_discount")).sum() });
}

function q7({ supplier, lineitem, orders, customer, nation }: Tables): Table {
  const ships = (from: string, to: string): Expr => col("n_name").equal(from).and(col("n_name_customer").equal(to));
  return supplier
    .join(lineitem.filter(between("l_shipdate", "1995-01-01", "1996-12-31")), keys("s_suppkey", "l_suppkey"))
    .join(orders, keys("l_orderkey", "o_orderkey"))
    .join(customer, keys("o_custkey", "c_custkey"))
    .join(nation, keys("s_nationkey", "n_nationkey"))
    .join(nation, { ...keys("c_nationkey", "n_nationkey"), suffix: "_customer" })
    .filter(ships("FRANCE", "GERMANY").or(ships("GERMANY", "FRANCE")))
    .groupBy({ supp_nation: col("n_name"), cust_nation: col("n_name_customer"), l_year: col("l_shipdate").year() })
    .agg({ revenue: discountedPrice.sum() })
    .sort("supp_nation", "cust_nation", "l_year");
}

function q8({ part, supplier, lineitem, orders, customer, nation, region }: Tables): Table {
  const fromBrazil = col("n_name_supplier").equal("BRAZIL").ifElse(discountedPrice, 0);
  return part
    .filter(col("p_type").equal("ECONOMY ANODIZED STEEL"))
    .join(lineitem, keys("p_partkey", "l_partkey"))
    .join(supplier, keys("l_suppkey", "s_suppkey"))
    .join(orders.filter(between("o_orderdate", "1995-01-01", "1996-12-31")), keys("l_orderkey", "o_orderkey"))
    .join(customer, keys("o_custkey", "c_custkey"))
    .join(nation, keys("c_nationkey", "n_nationkey"))
    .join(nation, { ...keys("s_nationkey", "n_nationkey"), suffix: "_supplier" })
    .join(region.filter(col("r_name").equal("AMERICA")), keys("n_regionkey", "r_regionkey"))
    .groupBy({ o_year: col("o_orderdate").year() })
    .agg({ mkt_share: fromBrazil.sum().divide(discountedPrice.sum()) })
    .sort("o_year");
}

function q9({ part, supplier, lineitem, partsupp, orders, nation }: Tables): Table {
  const profit = discountedPrice.subtract(col("ps_supplycost").multiply(col("l_quantity")));
  return part
    .filter(col("p_name").matchLike("%green%"))
    .join(lineitem, keys("p_partkey", "l_partkey"))
    .join(supplier, keys("l_suppkey", "s_suppkey"))
    .join(partsupp, keys(["l_suppkey", "p_partkey"], ["ps_suppkey", "ps_partkey"]))
    .join(orders, keys("l_orderkey", "o_orderkey"))
    .join(nation, keys("s_nationkey", "n_nationkey"))
    .groupBy({ nation: col("n_name"), o_year: col("o_orderdate").year() })
    .agg({ sum_profit: profit.sum() })
    .sort("nation", "o_year", { descending: [false, true] });
}

function q10({ customer, orders, lineitem, nation }: Tables): Table {
  return customer
    .join(orders.filter(during("o_orderdate", "1993-10-01", "1994-01-01")), keys("c_custkey", "o_custkey"))
    .join(lineitem.filter(col("l_returnflag").equal("R")), keys("o_orderkey", "l_orderkey"))
    .join(nation, keys("c_nationkey", "n_nationkey"))
    .groupBy("c_custkey", "c_name", "c_acctbal", "c_phone", "n_name", "c_address", "c_comment")
    .agg({ revenue: discountedPrice.sum() })
    .select("c_custkey", "c_name", "revenue", "c_acctbal", "n_name", "c_address", "c_phone", "c_comment")
    .sort("revenue", { descending: true })
    .head(20);
}

function q11({ partsupp, supplier, nation }: Tables, scale: number): Table {
  const value = col("ps_supplycost").multiply(col("ps_availqty")).sum();
  const german = partsupp
    .join(supplier, keys("ps_suppkey", "s_suppkey"))
    .join(nation.filter(col("n_name").equal("GERMANY")), keys("s_nationkey", "n_nationkey"));
  return german
    .groupBy("ps_partkey")
    .agg({ value })
    .join(german.agg({ threshold: value.multiply(0.0001 / scale) }), { how: "cross" })
    .filter(col("value").greater(col("threshold")))
    .select("ps_partkey", "value")
    .sort("value", { descending: true });
}

function q12({ orders, lineitem }: Tables): Table {
  const priority = col("o_orderpriority");
  const isHigh = priority.equal("1-URGENT").or(priority.equal("2-HIGH"));
  const isLow = priority.notEqual("1-URGENT").and(priority.notEqual("2-HIGH"));
  const late = lineitem
    .filter(col("l_shipmode").isIn(["MAIL", "SHIP"]))
    .filter(isLate.and(col("l_shipdate").less(col("l_commitdate"))))
    .filter(during("l_receiptdate", "1994-01-01", "1995-01-01"));
  return orders
    .join(late, keys("o_orderkey", "l_orderkey"))
    .groupBy("l_shipmode")
    .agg({ high_line_count: isHigh.ifElse(1, 0).sum(), low_line_count: isLow.ifElse(1, 0).sum() })
    .sort("l_shipmode");
}

function q13({ customer, orders }: Tables): Table {
  const ordinary = orders.filter(col("o_comment").matchLike("%special%requests%").invert());
  return customer
    .join(ordinary, { ...keys("c_custkey", "o_custkey"), how: "left" })
    .groupBy("c_custkey")
    .agg({ c_count: col("o_orderkey").count() })
    .groupBy("c_count")
    .agg({ custdist: countAll() })
    .sort("custdist", "c_count", { descending: true });
}

function q14({ lineitem, part }: Tables): Table {
  const promoted = col("p_type").matchLike("PROMO%").ifElse(discountedPrice, 0);
  return lineitem
    .filter(during("l_shipdate", "1995-09-01", "1995-10-01"))
    .join(part, keys("l_partkey", "p_partkey"))
    .agg({ promo_revenue: promoted.sum().multiply(100).divide(discountedPrice.sum()) });
}

function q15({ supplier, lineitem }: Tables): Table {
  const best = lineitem
    .filter(during("l_shipdate", "1996-01-01", "1996-04-01"))
    .groupBy("l_suppkey")
    .agg({ total_revenue: discountedPrice.sum() })
    .filter(col("total_revenue").equal(col("total_revenue").max()));
  return supplier
    .join(best, keys("s_suppkey", "l_suppkey"))
    .select("s_suppkey", "s_name", "s_address", "s_phone", "total_revenue")
    .sort("s_suppkey");
}

function q16({ partsupp, part, supplier }: Tables): Table {
  const wanted = part
    .filter(col("p_brand").notEqual("Brand#45"))
    .filter(col("p_type").matchLike("MEDIUM POLISHED%").invert())
    .filter(col("p_size").isIn([49, 14, 23, 45, 19, 3, 36, 9]));
  const complainedOf = supplier.filter(col("s_comment").matchLike("%Customer%Complaints%"));
  return partsupp
    .join(wanted, keys("ps_partkey", "p_partkey"))
    .join(complainedOf, { ...keys("ps_suppkey", "s_suppkey"), how: "anti" })
    .groupBy("p_brand", "p_type", "p_size")
    .agg({ supplier_cnt: col("ps_suppkey").countDistinct() })
    .sort("supplier_cnt", "p_brand", "p_type", "p_size", { descending: [true, false, false, false] });
}

function q17({ lineitem, part }: Tables): Table {
  const wanted = part.filter(col("p_brand").equal("Brand#23").and(col("p_container").equal("MED BOX")));
  const thresholds = lineitem.groupBy("l_partkey").agg({ threshold: average("l_quantity").multiply(0.2) });
  return lineitem
    .join(wanted, keys("l_partkey", "p_partkey"))
    .join(thresholds, { on: "l_partkey" })
    .filter(col("l_quantity").less(col("threshold")))
    .agg({ avg_yearly: col("l_extendedprice").sum().divide(7) });
}

function q18({ customer, orders, lineitem }: Tables): Table {
  const sum_qty = col("l_quantity").sum();
  const large = lineitem.groupBy("l_orderkey").agg({ sum_qty }).filter(col("sum_qty").greater(300));
  return customer
    .join(orders.join(large, { ...keys("o_orderkey", "l_orderkey"), how: "semi" }), keys("c_custkey", "o_custkey"))
    .join(lineitem, keys("o_orderkey", "l_orderkey"))
    .groupBy("c_name", "c_custkey", "o_orderkey", "o_orderdate", "o_totalprice")
    .agg({ sum_qty })
    .sort("o_totalprice", "o_orderdate", { descending: [true, false] })
    .head(100);
}

function q19({ lineitem, part }: Tables): Table {
  const matches = (brand: string, containers: string[], quantity: number, size: number): Expr =>
    col("p_brand")
      .equal(brand)
      .and(col("p_container").isIn(containers))
      .and(between("l_quantity", quantity, quantity + 10))
      .and(between("p_size", 1, size))
      .and(col("l_shipmode").isIn(["AIR", "AIR REG"]))
      .and(col("l_shipinstruct").equal("DELIVER IN PERSON"));
  return lineitem
    .join(part, keys("l_partkey", "p_partkey"))
    .filter(
      matches("Brand#12", ["SM CASE", "SM BOX", "SM PACK", "SM PKG"], 1, 5)
        .or(matches("Brand#23", ["MED BAG", "MED BOX", "MED PKG", "MED PACK"], 10, 10))
        .or(matches("Brand#34", ["LG CASE", "LG BOX", "LG PACK", "LG PKG"], 20, 15)),
    )
    .agg({ revenue: discountedPrice.sum() });
}

function q20({ supplier, nation, partsupp, part, lineitem }: Tables): Table {
  const shipped = lineitem
    .filter(during("l_shipdate", "1994-01-01", "1995-01-01"))
    .groupBy("l_partkey", "l_suppkey")
    .agg({ half: col("l_quantity").sum().multiply(0.5) });
  const excess = partsupp
    .join(part.filter(col("p_name").matchLike("forest%")), { ...keys("ps_partkey", "p_partkey"), how: "semi" })
    .join(shipped, keys(["ps_partkey", "ps_suppkey"], ["l_partkey", "l_suppkey"]))
    .filter(col("ps_availqty").greater(col("half")));
  return supplier
    .join(excess, { ...keys("s_suppkey", "ps_suppkey"), how: "semi" })
    .join(nation.filter(col("n_name").equal("CANADA")), keys("s_nationkey", "n_nationkey"))
    .select("s_name", "s_address")
    .sort("s_name");
}

function q21({ supplier, lineitem, orders, nation }: Tables): Table {
  const late = lineitem.filter(isLate);
  // The first join drops its l_suppkey, so here that name is the other line item's.
  const byAnotherSupplier = { on: "l_orderkey", where: col("l_suppkey").notEqual(col("s_suppkey")) };
  return supplier
    .join(late, keys("s_suppkey", "l_suppkey"))
    .join(orders.filter(col("o_orderstatus").equal("F")), keys("l_orderkey", "o_orderkey"))
    .join(nation.filter(col("n_name").equal("SAUDI ARABIA")), keys("s_nationkey", "n_nationkey"))
    .join(lineitem, { ...byAnotherSupplier, how: "semi" })
    .join(late, { ...byAnotherSupplier, how: "anti" })
    .groupBy("s_name")
    .agg({ numwait: countAll() })
    .sort("numwait", "s_name", { descending: [true, false] })
    .head(100);
}

function q22({ customer, orders }: Tables): Table {
  const chosen = customer
    .withColumns({ cntrycode: col("c_phone").utf8SliceCodeunits(0, { stop: 2 }) })
    .filter(col("cntrycode").isIn(["13", "31", "23", "29", "30", "18", "17"]));
  const usual = chosen.filter(col("c_acctbal").greater(0)).agg({ threshold: average("c_acctbal") });
  return chosen
    .join(usual, { how: "cross" })
    .filter(col("c_acctbal").greater(col("threshold")))
    .join(orders, { ...keys("c_custkey", "o_custkey"), how: "anti" })
    .groupBy("cntrycode")
    .agg({ numcust: countAll(), totacctbal: col("c_acctbal").sum() })
    .sort("cntrycode");
}

/** By number. */
export const QUERIES: ReadonlyMap<number, Query> = new Map(
  [q1, q2, q3, q4, q5, q6, q7, q8, q9, q10, q11, q12, q13, q14, q15, q16, q17, q18, q19, q20, q21, q22].map(
    (query, index) => [index + 1, query],
  ),
);
