module.exports = require("tavern-kit/helpers");
