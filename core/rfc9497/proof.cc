#include "core/rfc9497/proof.h"

#include <optional>
#include <vector>

#include "core/rfc9497/hashes.h"

namespace darkmatter::rfc9497 {
namespace {

// An element's index is hashed as two bytes.
constexpr size_t kMaxProofBatch = 65536;

// Empty once any step has met the identity, which an honest proof does with probability 2^-252.
using Term = std::optional<Element>;

Term Times(const Scalar& scalar, const Term& term) {
  return term ? Multiply(scalar, *term) : std::nullopt;
}

Term Plus(const Term& a, const Term& b) { return a && b ? Add(*a, *b) : std::nullopt; }

// The RFC's C and D, with D[i] = k · C[i].
ByteView Bases(const Statement& statement) {
  return statement.mode == Mode::kPoprf ? statement.evaluated : statement.blinded;
}
ByteView Images(const Statement& statement) {
  return statement.mode == Mode::kPoprf ? statement.blinded : statement.evaluated;
}

// The coefficients (d) that fold a batch into one pair of elements.
std::vector<Scalar> Weights(const Statement& statement) {
  const auto seed =
      Transcript().Framed(statement.key).Framed(DomainTag("Seed-", statement.mode)).Sha512();
  std::vector<Scalar> weights(statement.blinded.size() / kElementSize);
  for (size_t i = 0; i < weights.size(); ++i) {
    weights[i] = Transcript()
                     .Framed(seed)
                     .Raw(BigEndian(i, 2))
                     .Framed(ElementAt(Bases(statement), i))
                     .Framed(ElementAt(Images(statement), i))
                     .Raw("Composite")
                     .ToScalar(statement.mode);
  }
  return weights;
}

Term WeightedSum(const std::vector<Scalar>& weights, ByteView elements) {
  Term sum = Multiply(weights.at(0), ElementAt(elements, 0));
  for (size_t i = 1; i < weights.size(); ++i) {
    sum = Plus(sum, Multiply(weights[i], ElementAt(elements, i)));
  }
  return sum;
}

std::optional<Scalar> Challenge(const Statement& statement, const Term& m, const Term& z,
                                const Term& t2, const Term& t3) {
  if (!m || !z || !t2 || !t3) return std::nullopt;
  Transcript transcript;
  transcript.Framed(statement.key).Framed(*m).Framed(*z).Framed(*t2).Framed(*t3);
  return transcript.Raw("Challenge").ToScalar(statement.mode);
}

}  // namespace

Status ValidateProofBatch(size_t count) {
  if (count == 0 || count > kMaxProofBatch) {
    return BadInput("a proof covers from 1 to {} elements, not {}", kMaxProofBatch, count);
  }
  return OkStatus();
}

StatusOr<std::string> GenerateProof(const Statement& statement, const Scalar& k,
                                    const Scalar& nonce) {
  // ComputeCompositesFast: whoever knows k gets Z from M, without a second sum.
  const Term m = WeightedSum(Weights(statement), Bases(statement));
  const auto c = Challenge(statement, m, Times(k, m), MultiplyGenerator(nonce), Times(nonce, m));
  if (!c) return BadInput("the elements of this batch cancel each other");
  const Scalar s = SubtractScalars(nonce, MultiplyScalars(*c, k));

  std::string proof = ByteView(*c).ToString() + ByteView(s).ToString();
  Declassify(proof.data(), proof.size());  // Safe: the proof is zero-knowledge, and is sent.
  return proof;
}

Status VerifyProof(const Statement& statement, ByteView proof) {
  if (proof.size() != kProofSize) {
    return BadInput("the proof has {} bytes, not {}", proof.size(), kProofSize);
  }
  const auto c = ParseScalar(proof.first(kScalarSize));
  const auto s = ParseScalar(proof.last(kScalarSize));
  if (!c || !s) return BadInput("the proof holds a scalar that is not canonical");

  const std::vector<Scalar> weights = Weights(statement);
  const Term m = WeightedSum(weights, Bases(statement));
  const Term z = WeightedSum(weights, Images(statement));
  const Term t2 = Plus(MultiplyGenerator(*s), Multiply(*c, statement.key));
  const Term t3 = Plus(Times(*s, m), Times(*c, z));
  if (Challenge(statement, m, z, t2, t3) != c) {
    return Denied("the server's proof does not hold: it did not answer with the expected key");
  }
  return OkStatus();
}

}  // namespace darkmatter::rfc9497
