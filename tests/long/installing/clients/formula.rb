# Evaluates a Homebrew formula without Homebrew, and prints what each system would download.
class Formula
  class << self
    %i[desc homepage version license depends_on conflicts_with test].each { |word| define_method(word) { |*| } }

    %i[on_macos on_linux on_arm on_intel].each do |word|
      define_method(word) do |&block|
        (@conditions ||= []).push(word)
        block.call
        @conditions.pop
      end
    end

    def url(address) = print(@conditions.join(" "), " ", address)
    def sha256(sum) = puts(" #{sum}")
  end
end

load ARGV.fetch(0)
Clmux.instance_method(:install)
